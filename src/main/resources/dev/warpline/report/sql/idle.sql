-- question: Why was the GPU idle, and on which of my lines?
-- place: 50
-- if empty: No device worked, so none was idle. `warpline report lines` shows where the time went.
-- data: process ID
-- data: device ID
-- shown: device_label ID Device
-- column: idle_ns DURATION Idle
-- column: percent PERCENT Share
-- column: count COUNT Times
-- data: longest_ns DURATION
-- data: cause TEXT
-- always shown: label TEXT Cause
-- include: line-columns
-- optional: range TEXT Range
WITH summed AS (
  SELECT gpu, process, device, device_label, cause, label, file, line, source, range,
         sum(total_ns) AS total, sum(count) AS pieces, max(longest_ns) AS longest
  FROM wall_time WHERE idle AND gpu IS NOT NULL GROUP BY ALL),
-- For people, the smallest of each cause are joined, so that the sum still holds.
ranked AS (
  SELECT *, $brief AND count(*) OVER (PARTITION BY gpu) > 20
            AND row_number() OVER (PARTITION BY gpu ORDER BY total DESC, cause, file, line, range) > 15 AS rest
  FROM summed),
joined AS (
  SELECT gpu, process, device, device_label, cause, label, rest,
         if(rest, NULL, file) AS file, if(rest, NULL, line) AS line, if(rest, NULL, source) AS source, if(rest, NULL, range) AS range,
         sum(total)::BIGINT AS idle_ns, sum(pieces)::BIGINT AS count, max(longest) AS longest_ns, count(ranked.file) > 0 AS has_lines
  FROM ranked GROUP BY ALL)
SELECT * REPLACE (if(max(gpu) OVER () > 0, device_label, NULL) AS device_label),
       1e2 * idle_ns / sum(idle_ns) OVER (PARTITION BY gpu) AS percent, file || ':' || line AS location,
       if(rest AND has_lines, 'other lines', line_label(file, line)) AS place
FROM joined ORDER BY gpu, rest, idle_ns DESC, cause, file, line, range
-- note: Device {device_label} was idle for {idle_ns DURATION} of {wall_ns DURATION}.
SELECT device_label, coalesce(sum(total_ns) FILTER (idle), 0) AS idle_ns, $wall AS wall_ns
FROM wall_time WHERE gpu IS NOT NULL GROUP BY gpu, device_label ORDER BY gpu
-- note: For {ns DURATION} it was not traced, and may have been idle or busy. These rows are of the rest alone.
SELECT sum(total_ns) AS ns FROM wall_time WHERE gpu IS NULL AND cause = 'not_traced' HAVING ns > 0
-- include: missing-data
