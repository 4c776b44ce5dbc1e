"""Uses each kind of OpenCL command once, with no profiling flag. Prints what it can see of profiling."""

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
first, second = cl.CommandQueue(context), cl.CommandQueue(context)
program = cl.Program(context, "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }").build()
values = np.ones(1024, np.int32)
source, target = (cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes) for _ in range(2))

cl.enqueue_fill_buffer(first, target, np.int32(0), 0, 256).wait()
written = cl.enqueue_copy(first, source, values, is_blocking=False)
doubled = program.twice(second, (1024,), (64,), source, wait_for=[written])
cl.enqueue_copy(second, target, source, byte_count=2048)
cl.enqueue_copy(second, values[:256], target)
mapped, _ = cl.enqueue_map_buffer(second, target, cl.map_flags.READ, 0, (128,), np.int32)
mapped.base.release(second)

pixels = np.zeros((8, 16, 4), np.uint8)
layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
image = cl.Image(context, cl.mem_flags.READ_WRITE, layout, shape=(16, 8))
cl.enqueue_copy(first, image, pixels, origin=(0, 0), region=(16, 8))
shared = cl.csvm_empty(context, 32, np.int32)
cl.enqueue_svm_memfill(first, cl.SVM(shared), np.int32(1))
first.finish()
second.finish()

try:
    times = doubled.profile.start
except cl.RuntimeError as error:
    times = error.code
print(values[0], first.properties, times)
