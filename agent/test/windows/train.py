"""Launches kernels on the stand-in for CUPTI, works, sleeps, and ends without flushing."""

import ctypes
import json
import os
import sys
import time

import warpline

cupti = ctypes.CDLL(os.path.abspath("cupti64_2025.3.0.dll"))
ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()


def compute():
    end = time.process_time() + 0.6
    while time.process_time() < end:
        sum(range(20000))


def rest():
    time.sleep(1)


compute()
rest()
with warpline.range("étape 𝛁"):
    for _ in range(50):
        cupti.double_launch(b"step", False)  # the launch
print(json.dumps([*sys.argv[1:], sys.stdin.readline().strip(), os.environ["JAVA_TOOL_OPTIONS"]]), flush=True)
os._exit(7)
