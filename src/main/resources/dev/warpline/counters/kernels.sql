-- The kernels, those that most of the critical path goes to first.
WITH on_path AS (SELECT name, sum(total_ns) AS path_ns FROM path_time WHERE kind = 'kernel' GROUP BY name),
ran AS (
  SELECT name, min(coalesce(symbol, name)) AS symbol, sum(end_ns - start_ns) AS total_ns
  FROM gpu_ops LEFT JOIN (SELECT process, device, min(api) AS api FROM devices GROUP BY ALL) USING (process, device)
  WHERE kind = 'kernel' AND name IS NOT NULL AND end_ns IS NOT NULL AND coalesce(api, '') NOT IN ('opencl', 'hip') GROUP BY name),
-- Where the host is the bottleneck, hardly any kernel is on the path, and their own time decides.
weighed AS (SELECT *, coalesce(path_ns, 0) + total_ns / 100 AS weight FROM ran LEFT JOIN on_path USING (name))
SELECT name, symbol, 1e2 * weight / nullif(sum(weight) OVER (), 0) AS percent FROM weighed ORDER BY weight DESC, name
