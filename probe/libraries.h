// Opens the drivers' libraries, for the probe and the demo.
#pragma once

#ifdef _WIN32
#include "windows_libraries.h"
#else
#include "linux_libraries.h"
#endif
