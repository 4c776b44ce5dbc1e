-- question: How busy is each stream or queue?
-- place: 150
-- if empty: The trace has no GPU work. If the program uses a GPU, `warpline doctor` says why none was seen.
-- data: process ID
-- column: pid ID Pid
-- column: device ID Device
-- column: stream ID Stream
-- column: kernels COUNT Kernels
-- column: transfers COUNT Transfers
-- column: busy_ns DURATION Busy
-- optional: first_ns TIME First
-- optional: last_ns TIME Last
-- data: out_of_order TEXT
-- shown: ordering TEXT Order
-- data: name TEXT
-- optional: device_name TEXT On
WITH totals AS (
  SELECT process, device, stream, sum(count) FILTER (kind = 'kernel')::BIGINT AS kernels,
         sum(count) FILTER (kind <> 'kernel')::BIGINT AS others, min(first_ns) - $origin AS first_ns, max(last_ns) - $origin AS last_ns
  FROM op_kinds WHERE stream IS NOT NULL GROUP BY ALL),
-- An import may know no process or device, and NULL joins nothing.
known AS (
  SELECT process, device, stream, max(kernels) AS kernels, max(others) AS others, sum(busy_ns) AS busy, min(first_ns) AS first_ns,
         max(last_ns) AS last_ns, bool_or(out_of_order) AS unordered, min(name) AS name
  FROM (FROM totals UNION ALL BY NAME FROM stream_time UNION ALL BY NAME FROM streams) GROUP BY ALL)
SELECT process, pid, device, stream, coalesce(kernels, 0) AS kernels, coalesce(others, 0) AS transfers,
       coalesce(busy, 0)::BIGINT AS busy_ns, first_ns, last_ns, coalesce(unordered, false) AS out_of_order,
       if(unordered, 'out of order', NULL) AS ordering, known.name, d.name AS device_name
FROM known LEFT JOIN devices d USING (process, device) LEFT JOIN processes USING (process)
ORDER BY pid, process, device, stream
