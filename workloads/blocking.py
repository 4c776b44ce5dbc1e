"""Tells whether an OpenCL launch returns before its kernel has finished."""

import numpy as np
import pyopencl as cl

SOURCE = "kernel void spin(global float *x) { for (int i = 0; i < 40000000; i++) x[0] = x[0] * 0.5f + i; }"


def launches_block() -> bool:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    spin = cl.Program(context, SOURCE).build().spin
    cell = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(1, np.float32))
    # Blocking must not hang a launch that waits for its own thread.
    gate = cl.UserEvent(context)
    spin(queue, (1,), None, cell, wait_for=[gate])
    gate.set_status(cl.command_execution_status.COMPLETE)
    states = [spin(queue, (1,), None, cell).command_execution_status for _ in range(3)]
    queue.finish()
    return all(state == cl.command_execution_status.COMPLETE for state in states)


if __name__ == "__main__":
    print("blocked" if launches_block() else "returned early")
