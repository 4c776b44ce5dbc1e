"""Blurs a signal 40 times, and builds its kernel anew each time."""

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void blur(global const float *in, global float *out) {
    int i = get_global_id(0), last = get_global_size(0) - 1;
    out[i] = (in[max(i - 1, 0)] + in[i] + in[min(i + 1, last)]) / 3;
}"""

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
signal = np.linspace(0, 1, 1 << 20, dtype=np.float32)
source, target = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=signal) for _ in range(2))
for _ in range(40):
    program = cl.Program(context, SOURCE).build()
    program.blur(queue, signal.shape, None, source, target)
    source, target = target, source
cl.enqueue_copy(queue, signal, source)
print(f"{signal.mean():.3f}")
