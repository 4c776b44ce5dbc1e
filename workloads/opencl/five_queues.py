"""Runs kernels on five queues, the last out of order. Prints each queue's number and each of its own events' times."""

import numpy as np
import pyopencl as cl

SOURCE = "".join(f"kernel void on_{queue}(global float *x) {{ x[get_global_id(0)] += 1; }}" for queue in range(5))

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
program = cl.Program(context, SOURCE).build()
flags = cl.command_queue_properties
events = []
for number in range(5):
    order = flags.OUT_OF_ORDER_EXEC_MODE_ENABLE if number == 4 else 0
    queue = cl.CommandQueue(context, properties=flags.PROFILING_ENABLE | order)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(1 << 16, np.float32))
    kernel = cl.Kernel(program, f"on_{number}")
    event = kernel(queue, (1 << 16,), None, buffer)
    events.append((number, event))
    for _ in range(number):
        # PyOpenCL wraps the queue anew each time that it is asked for it.
        event = kernel(event.command_queue, (1 << 16,), None, buffer, wait_for=[event])
        events.append((number, event))
for number, event in events:
    event.wait()
    print(f"on_{number} {event.profile.end - event.profile.start}")
