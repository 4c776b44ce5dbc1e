"""With no launcher: applies a setting, starts the stand-ins for CUDA and an OpenCL driver, and records one block."""

import ctypes
import os
import shutil

import warpline

warpline.configure(env={"Words": 'é "a" \\'})
driver = ctypes.CDLL(os.path.abspath("nvcuda.dll"))
ctypes.CDLL(os.path.abspath(shutil.copy("nvcuda.dll", "nvopencl64.dll")))
driver.launch(None)
with warpline.record(output="l'été 1.warpline") as run, warpline.range("inside"):
    for _ in range(20):
        driver.launch(None)  # the launch
driver.launch(None)
print(ascii([os.environ["WORDS"], run.sql("SELECT name FROM ranges"), "WARPLINE_AGENT_CAPTURE" in os.environ]))
