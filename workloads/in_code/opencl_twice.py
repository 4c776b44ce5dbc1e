"""Records two parts of a process that uses OpenCL before, between and after them."""

import json
import os
import sys

import numpy as np
import pyopencl as cl
import warpline

if "--unprepared" not in sys.argv:
    warpline.configure()
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
bump = cl.Program(context, "kernel void bump(global int *x) { x[0]++; }").build().bump
cell = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(1, np.int32))
before = dict(os.environ)

for launches in (3, 5):
    bump(queue, (1,), None, cell)
    with warpline.record() as run, warpline.range("part"):
        for _ in range(launches):
            bump(queue, (1,), None, cell)  # recorded
    facts = run.sql(
        "SELECT (SELECT count(end_ns) FROM gpu_ops) AS kernels, (SELECT count(*) FROM devices) AS devices,"
        " (SELECT count(*) FROM losses) AS losses, (SELECT count(*) FROM notices) AS notices"
    )
    busiest = max(run.report("lines", range="part"), key=lambda row: row["launches"])
    print(json.dumps(facts), busiest["launches"], busiest["source"])

total = np.zeros(1, np.int32)
cl.enqueue_copy(queue, total, cell)
print("total", total[0], "environment kept", before == dict(os.environ))
