-- Each device that worked or was read. Processes that share one may number it differently, so it goes by its UUID.
WITH known AS (
  SELECT process, device, name, coalesce(uuid, coalesce(name, '') || ' ' || device) AS identity FROM devices),
busy AS (
  SELECT identity, least(1, sum(if(cause IN ('kernels', 'copies'), total_ns, 0)) * scale / sum(total_ns)) AS busy
  FROM wall_time JOIN known USING (process, device), sampling WHERE is_random OR traced_ns >= watched_ns
  GROUP BY identity, scale HAVING sum(total_ns) > 0),
readings AS (
  SELECT identity,
         weighted_avg(if(c.name = 'sm_active_percent', value, NULL), duration_ns) / 100 AS sm,
         weighted_avg(if(c.name = 'tensor_active_percent', value, NULL), duration_ns) / 100 AS tensor,
         weighted_avg(if(c.name = 'dram_active_percent', value, NULL), duration_ns) / 100 AS dram,
         avg(value) FILTER (c.name = 'power_w') AS watts,
         arg_max(value, time_ns) FILTER (c.name = 'memory_used_bytes') AS used_bytes,
         used_bytes + arg_max(value, time_ns) FILTER (c.name = 'memory_free_bytes') AS total_bytes
  FROM counters c JOIN known USING (process, device) WHERE isfinite(value) GROUP BY identity),
named AS (
  SELECT identity, any_value(name) AS name,
         min(device) || if(count(*) OVER alike > 1, ' #' || row_number() OVER (alike ORDER BY identity), '') AS device
  FROM known GROUP BY identity WINDOW alike AS (PARTITION BY min(known.device)))
FROM named LEFT JOIN busy USING (identity) LEFT JOIN readings USING (identity)
WHERE busy IS NOT NULL OR used_bytes IS NOT NULL OR watts IS NOT NULL ORDER BY length(device), device
