// One slow OpenCL kernel behind three calls, so that a program in any language can launch and wait on a line each.
#pragma once

// Ends the program where there is no OpenCL device.
void spin_open(void);
void spin_launch(int steps);
void spin_wait(void);
double spin_clock(void);
// Keeps the CPU busy inside C.
void spin_compute(double seconds);
