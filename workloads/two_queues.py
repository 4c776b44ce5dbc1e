"""Uploads once, then runs `scale` 5 times on one OpenCL queue and `shift` 3 times on another.

With the argument `forever` it then waits to be ended; with a number, it exits with that status.
"""

import sys
import time

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void scale(global float *x) { x[get_global_id(0)] *= 2; }
kernel void shift(global float *x) { x[get_global_id(0)] += 1; }
"""


def main() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    first, second = cl.CommandQueue(context), cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build()
    values = np.ones(1 << 20, np.float32)
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
    cl.enqueue_copy(first, buffer, values)
    for queue, kernel, count in ((first, program.scale, 5), (second, program.shift, 3)):
        for _ in range(count):
            kernel(queue, values.shape, (64,), buffer)
        queue.finish()
    cl.enqueue_copy(second, values, buffer)
    print(values[0], flush=True)
    ending = sys.argv[1] if len(sys.argv) > 1 else "0"
    while ending == "forever":
        time.sleep(1)
    sys.exit(int(ending))


main()
