-- What was different from $start on: the line that gained most of the threads' time, and the heaviest kernel.
WITH seen AS (
  SELECT line_label(file, line) AS place, trim(text) AS source, state, time_ns >= $start AS is_slow, weight_ns
  FROM samples JOIN stack_lines USING (stack_id) WHERE line IS NOT NULL),
lengths AS (SELECT $start - min(time_ns) AS before_ns, max(time_ns) - $start AS slow_ns FROM samples),
shares AS (
  SELECT place, source, mode(state) FILTER (is_slow) AS state,
         coalesce(sum(weight_ns / slow_ns) FILTER (is_slow), 0) AS slow, coalesce(sum(weight_ns / before_ns) FILTER (NOT is_slow), 0) AS usual
  FROM seen, lengths WHERE before_ns > 0 AND slow_ns > 0 GROUP BY ALL),
kernels AS (SELECT name, sum(end_ns - start_ns) AS ns FROM gpu_ops WHERE kind = 'kernel' AND start_ns >= $start GROUP BY name)
FROM (SELECT arg_max(name, ns) AS kernel, 1e2 * max(ns) / sum(ns) AS kernel_percent FROM kernels)
LEFT JOIN (FROM shares WHERE slow - usual > 0.1 ORDER BY slow - usual DESC, place LIMIT 1) ON true
