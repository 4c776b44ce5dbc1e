-- question: How much memory is held at the peak, by which lines, and what is never freed?
-- place: 210
-- data: process ID
-- data: pid ID
-- shown: pid_label ID Pid
-- optional: device ID Device
-- column: memory_kind TEXT Memory
-- data: peak_bytes BYTES
-- data: peak_at_ns TIME
-- column: held_bytes BYTES At the peak
-- column: count COUNT Allocations
-- data: bytes BYTES
-- data: largest_bytes BYTES
-- data: unfreed_count COUNT
-- column: unfreed_bytes BYTES Never freed
-- include: line-columns
-- data: pool TEXT
WITH summed AS (
  SELECT process, device, memory_kind, is_tensors, pool, peak_bytes, peak_at_ns, file, line, source, sum(count) AS n, sum(bytes) AS total,
         max(largest_bytes) AS largest, sum(held_bytes) AS held, sum(unfreed_count) AS unfreed_n, sum(unfreed_bytes) AS unfreed
  FROM memory_use LEFT JOIN (SELECT stack_id, file, line, text AS source FROM stack_lines) USING (stack_id) GROUP BY ALL),
-- For people, the smallest are joined, so that the sum still holds.
ranked AS (
  SELECT *, $brief AND row_number() OVER (PARTITION BY process, device, memory_kind ORDER BY held DESC, total DESC, file, line) > 12 AS rest
  FROM summed),
joined AS (
  SELECT process, device, memory_kind, is_tensors, if(rest, NULL, pool) AS pool, coalesce(peak_bytes, 0) AS peak_bytes, peak_at_ns - $origin AS peak_at_ns, rest,
         if(rest, NULL, file) AS file, if(rest, NULL, line) AS line, if(rest, NULL, source) AS source,
         coalesce(sum(held), 0) AS held_bytes, sum(n)::BIGINT AS count, coalesce(sum(total), 0) AS bytes,
         coalesce(max(largest), 0) AS largest_bytes, sum(unfreed_n)::BIGINT AS unfreed_count, coalesce(sum(unfreed), 0) AS unfreed_bytes
  FROM ranked GROUP BY ALL
  UNION ALL BY NAME
  SELECT *, 'PyTorch''s tensors' AS memory_kind, peak_bytes AS held_bytes, NULL AS is_tensors
  FROM tensor_peaks ANTI JOIN (FROM memory_use WHERE is_tensors) USING (process, device))
SELECT joined.*, pid, if((SELECT count(DISTINCT process) > 1 FROM memory_use), pid, NULL) AS pid_label,
       file || ':' || line AS location, coalesce(if(rest, 'other lines', line_label(file, line)), pool || '''s pool') AS place
FROM joined LEFT JOIN processes USING (process)
ORDER BY is_tensors DESC NULLS LAST, peak_bytes DESC, process, device, memory_kind, rest, held_bytes DESC, bytes DESC, file, line
-- note: The peak of {memory_kind}[{is_plain ?} memory][ on device {device}][ in process {pid}] is {peak_bytes BYTES}, at {at_ns DURATION}.
SELECT DISTINCT process, memory_kind, NOT is_tensors AS is_plain, device::VARCHAR AS device, peak_bytes, peak_at_ns - $origin AS at_ns,
       if(count(DISTINCT process) OVER () > 1, pid, NULL) AS pid
FROM memory_use LEFT JOIN processes USING (process) ORDER BY peak_bytes DESC, process, device, memory_kind
-- note: By its own count, PyTorch had at most {peak_bytes BYTES} of tensors on device {device}, in a cache of {reserved_bytes BYTES} that it keeps by design.
FROM tensor_peaks ORDER BY process, device
-- note: The trace has no allocations. PyTorch's profiler needs profile_memory=True for them.
SELECT 1 FROM memory_use HAVING count(*) = 0
