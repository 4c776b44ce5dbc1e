"""Launches kernels on the stand-in for CUPTI, works, waits for input, and ends without flushing."""

import ctypes
import os
import sys

import warpline

cupti = ctypes.CDLL(os.path.abspath("cupti64_2025.3.0.dll"))
ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()


def compute():
    while not os.path.exists("go"):
        sum(range(20000))


def rest():
    return sys.stdin.readline().strip()


compute()
typed = rest()
with warpline.range("étape 𝛁"):
    for _ in range(50):
        cupti.double_launch(b"step", False)  # the launch
print(ascii([*sys.argv[1:], typed, os.environ["JAVA_TOOL_OPTIONS"]]), flush=True)
os._exit(7)
