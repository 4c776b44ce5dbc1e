-- note: Out of memory on {where}[ in rank {rank}|{several ?} in process {pid}]: [{place}|the program] asked {allocator} for [{bytes BYTES}|more][ in {layer}].[{retried ?} A second attempt succeeded.|{went_on ?} The program went on.][ That was one of {more failure|failures}.]
SELECT coalesce('device ' || m.device, 'the host') AS "where", rank::VARCHAR AS rank, pid, f.bytes, layer, retried, exit_status = 0 AS went_on,
       (SELECT count(DISTINCT process) > 1 FROM allocations) AS several, nullif(failures, 1) AS more,
       CASE allocator WHEN 'cuda' THEN coalesce(message, 'CUDA') WHEN 'opencl' THEN 'OpenCL' ELSE allocator END AS allocator,
       line_label(s.file, s.line) AS place
FROM memory_verdict JOIN memory_moment m USING (position) JOIN memory_failures f USING (process, time_ns) LEFT JOIN processes USING (process)
LEFT JOIN stack_lines s USING (stack_id) LEFT JOIN stack_layers USING (stack_id) WHERE position = 0 AND cause <> 'killed' LIMIT 1
-- note: Out of host memory: the system killed process {pid}, which had {live_bytes BYTES} resident.[ The limit of its cgroup is {limit_bytes BYTES}.| The machine has {total_bytes BYTES}.]
SELECT * FROM memory_failures LEFT JOIN processes USING (process) WHERE allocator = 'system' ORDER BY time_ns LIMIT 1
-- note: The cause is growth from step to step: [{place}|the loop] adds {step_bytes BYTES} a step[{by_autograd ?}, kept alive by autograd], and by step {step COUNT} that held {cause_bytes BYTES}.
SELECT *, line_label(file, line) AS place FROM memory_verdict WHERE position = 0 AND cause = 'growth'
-- note: The cause is fragmentation: {cause_bytes BYTES} of the pool is free, but in pieces[ of at most {largest_gap_bytes BYTES}] between live tensors.[{is_torch ?} Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.]
SELECT *, allocator = 'PyTorch' AND NOT EXISTS (FROM calls WHERE name = 'cuMemMap') AS is_torch
FROM memory_verdict JOIN memory_moment USING (position) JOIN memory_failures USING (process, time_ns) WHERE position = 0 AND cause = 'fragmentation' LIMIT 1
-- note: The cause is someone else: [{in_process ?}other libraries in this process|other processes] hold {cause_bytes BYTES} of the device[, most of all {other}], and only {room_bytes BYTES} was free.
SELECT *, if(in_process, NULL, neighbour) AS other FROM (
  SELECT *, (SELECT 2 * sum(bytes) FROM memory_part WHERE position = 0 AND part = 'allocations') > cause_bytes
            AND EXISTS (FROM memory_part WHERE position = 0 AND part = 'tensors') AS in_process
  FROM memory_verdict WHERE position = 0 AND cause = 'someone else')
-- note: The cause is one peak: [the request alone is more than the limit of {too_low BYTES}|the request alone is more than the device's {too_small BYTES}|{cause_bytes BYTES} was in use, of a limit of {limit_bytes BYTES}|{cause_bytes BYTES} was in use, and {room_bytes BYTES} free|{cause_bytes BYTES} was in use|nothing else was in use].
SELECT *, if(bytes > limit_bytes, limit_bytes, NULL) AS too_low, if(bytes > total_bytes, total_bytes, NULL) AS too_small
FROM memory_verdict JOIN memory_moment USING (position) JOIN memory_failures USING (process, time_ns) WHERE position = 0 AND cause = 'peak' LIMIT 1
-- note: Up to that point half the batch would need {half_bytes BYTES}[, and checkpointing each {subject} {checkpoint_bytes BYTES}]. `warpline report what-fits` has more.
SELECT min(needed_bytes) FILTER (batch = 0.5) AS half_bytes, min(needed_bytes) FILTER (change = 'checkpoint each') AS checkpoint_bytes,
       arg_min(subject, needed_bytes) FILTER (change = 'checkpoint each') AS subject
FROM memory_prediction WHERE EXISTS (FROM memory_verdict WHERE position = 0 AND cause = 'peak') HAVING half_bytes < 0.9 * max(needed_bytes)
-- note: JAX's arrays have no history, so growth from step to step would look the same.
SELECT 1 FROM memory_verdict JOIN memory_moment USING (position) JOIN memory_failures USING (process, time_ns)
WHERE position = 0 AND cause = 'peak' AND allocator = 'JAX' LIMIT 1
-- note: These lines made CuPy's pool grow. `warpline --memory` finds those whose arrays fill it.
SELECT 1 FROM memory_failures WHERE allocator = 'CuPy' AND NOT EXISTS (FROM tensors WHERE allocator = 'CuPy') LIMIT 1
-- note: The peak[ on device {device}] is {bytes BYTES} in use, at {at_ns DURATION}.
SELECT device::VARCHAR AS device, time_ns - $origin AS at_ns, sum(bytes) AS bytes FROM memory_moment JOIN memory_holder USING (position)
WHERE position = 0 AND NOT is_failure GROUP BY ALL
