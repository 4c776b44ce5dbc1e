-- question: Which calls did the program make, in order?
-- place: 250
-- if empty: The trace has no CUDA or OpenCL calls. If the program makes some, `warpline doctor` says why they were not seen.
-- column: start_ns TIME Start
-- column: duration_ns DURATION Duration
-- data: process ID
-- data: pid ID
-- column: thread ID Thread
-- optional: error ID Error
-- data: call_id ID
-- data: api TEXT
-- column: name TEXT Call
-- optional: launched KERNEL Launched
WITH work AS (SELECT call_id, if(count(*) = 1, min(name), count(*) || ' operations') AS launched FROM gpu_ops GROUP BY call_id)
SELECT c.start_ns - $origin AS start_ns, c.end_ns - c.start_ns AS duration_ns, process, pid, thread, error, call_id, api, name, launched
FROM calls c LEFT JOIN processes USING (process) LEFT JOIN work USING (call_id) ORDER BY c.start_ns, call_id
