"""Launches on one line, computes on a second and waits on a third. Prints its own times for the last two."""

import ctypes
from time import monotonic

spin = ctypes.CDLL("./libspin.so")
spin.spin_open()
computed = waited = 0.0
for _ in range(3):
    spin.spin_launch(400_000_000)  # LAUNCH
    start = monotonic()
    sum(i * i for i in range(4_000_000))  # COMPUTE
    middle = monotonic()
    spin.spin_wait()  # WAIT
    waited += monotonic() - middle
    computed += middle - start
print(computed, waited)
