"""Runs one kernel, launches another that can never start, and is killed while it waits."""

import os
import signal
import time

import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, "kernel void fine() {} kernel void stuck() {}").build()
program.fine(queue, (1,), None).wait()
never = cl.UserEvent(context)
program.stuck(queue, (1,), None, wait_for=[never])
time.sleep(1)
os.kill(os.getpid(), signal.SIGKILL)
