-- How far off the estimated GPU time of each kernel, of each line and of all work may be: `error` is the share of it that
-- holds the truth 19 times in 20. It is that of a ratio estimate, with each window as one cluster. Ranks trace the same
-- steps, so their windows count as one.
WITH opened AS MATERIALIZED (
  SELECT process, start_ns, end_ns - start_ns AS ns, row_number() OVER (PARTITION BY process ORDER BY start_ns) AS number
  FROM tracing_spans, (SELECT min(first_ns) AS first_ns, max(last_ns) AS last_ns FROM op_kinds)
  -- A filter may have left out the work of the others.
  WHERE traced AND end_ns > start_ns AND start_ns < last_ns AND end_ns > first_ns),
stepped AS (
  SELECT process, number, sum(steps) AS steps
  FROM (SELECT process, end_ns AS start_ns, coalesce(traced_steps, if(tracing IN ('first', 'on'), steps, 0)) AS steps FROM clock_steps) c
  ASOF JOIN opened USING (process, start_ns) GROUP BY ALL),
sizes AS MATERIALIZED (
  SELECT number, sum(if((SELECT by_steps FROM sampling), coalesce(steps, 0), ns))::DOUBLE AS x
  FROM opened LEFT JOIN stepped USING (process, number) GROUP BY number),
work AS MATERIALIZED (
  SELECT number, kind, name, stack_id, sum(o.ns)::DOUBLE AS y
  -- Work belongs to the window that launched it.
  FROM (SELECT process, kind, name, stack_id, end_ns - start_ns AS ns, coalesce(launch_ns, start_ns) AS start_ns
        FROM gpu_ops LEFT JOIN (SELECT call_id, start_ns AS launch_ns FROM calls) USING (call_id) WHERE end_ns IS NOT NULL) o
  ASOF JOIN opened USING (process, start_ns) GROUP BY ALL),
cells AS (
  SELECT 'all' AS kind, '' AS name, number, sum(y) AS y FROM work GROUP BY ALL
  UNION ALL SELECT 'kernel', name, number, sum(y) FROM work WHERE kind = 'kernel' GROUP BY ALL
  UNION ALL SELECT 'line', file || ':' || line, number, sum(y) FROM work JOIN stack_lines USING (stack_id) WHERE line IS NOT NULL GROUP BY ALL),
whole AS (SELECT count(*) AS n, sum(x) AS all_x, sum(x * x) AS all_xx FROM sizes),
sums AS (SELECT kind, name, sum(y) AS all_y, sum(y * y) AS all_yy, sum(x * y) AS all_xy FROM cells JOIN sizes USING (number) GROUP BY ALL),
spread AS (
  SELECT *, all_y / all_x AS ratio, greatest(0, all_yy - 2 * ratio * all_xy + ratio * ratio * all_xx) AS squares,
         -- Student's t, to within 2% from three degrees of freedom on.
         1.96 + 2.4 / (n - 1) + 4 / pow(n - 1, 2) AS t
  FROM sums, whole WHERE all_y > 0)
SELECT kind, name, round(all_y * scale)::BIGINT AS total_ns,
       -- The step that is under way at the end is not counted.
       if(n > 3, t * sqrt(squares * n / (n - 1) * (1 - 1 / scale)) / all_y + coalesce(1 / steps, 0), NULL) AS error
FROM spread, sampling WHERE is_random
