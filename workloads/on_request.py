"""For each line of its input, runs 20 steps of a kernel of that name on a new queue, and says so."""

import sys
import time

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
values = np.ones(1 << 16, np.float32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)

for line in sys.stdin:
    name = line.strip()
    source = f"kernel void {name}(global float *values) {{ values[get_global_id(0)] *= 2; }}"
    kernel = cl.Kernel(cl.Program(context, source).build(), name)
    queue = cl.CommandQueue(context)
    for _ in range(20):
        time.sleep(0.01)
        cl.enqueue_copy(queue, buffer, values)
        kernel(queue, values.shape, None, buffer)
        queue.finish()
    print("ran", name, flush=True)
