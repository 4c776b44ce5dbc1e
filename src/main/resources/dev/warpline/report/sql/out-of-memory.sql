-- question: Which requests for memory failed, and why?
-- place: 213
-- data: process ID
-- column: time_ns TIME At
-- optional: pid ID Pid
-- optional: device ID Device
-- column: allocator TEXT Allocator
-- column: bytes BYTES Request
-- optional: cause TEXT Cause
-- data: live_bytes BYTES
-- data: reserved_bytes BYTES
-- data: limit_bytes BYTES
-- data: free_bytes BYTES
-- data: total_bytes BYTES
-- data: message TEXT
-- data: layer TEXT
-- include: line-columns
SELECT * REPLACE (time_ns - $origin AS time_ns), text AS source, file || ':' || line AS location,
       line_label(file, line) AS place
FROM (SELECT f.*, cause FROM memory_failures f LEFT JOIN (FROM memory_moment JOIN memory_verdict USING (position)) v
      ON (f.process, f.device, f.time_ns) IS NOT DISTINCT FROM (v.process, v.device, v.time_ns))
LEFT JOIN stack_lines USING (stack_id) LEFT JOIN stack_layers USING (stack_id) LEFT JOIN (SELECT process, pid FROM processes) USING (process)
QUALIFY NOT $brief OR cause IS NOT NULL OR row_number() OVER (ORDER BY time_ns DESC) <= 20 ORDER BY time_ns
-- include: memory-verdict
-- if empty: No request for memory failed.
