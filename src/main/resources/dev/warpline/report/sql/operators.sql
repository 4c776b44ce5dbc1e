-- question: Which operators take the GPU's time, with which shapes, and how near are they to what it can do?
-- place: 105
-- data: operator TEXT
-- data: shapes TEXT
-- data: dtypes TEXT
-- data: backward TEXT
-- always shown: gpu_ns DURATION GPU
-- always shown: short_name TEXT Operator
-- always shown: label TEXT Shapes
-- always shown: of_roof TEXT Of its roof
-- sorted by: roof_percent
-- shown: rate TEXT Rate
-- sorted by: flops_per_second
-- shown: calls COUNT Calls
-- shown: place PLACE Line
-- shown: percent PERCENT Share
-- data: calls COUNT
-- data: gpu_ns DURATION
-- data: flops FLOPS
-- data: bytes BYTES
-- data: flops_per_second FLOPS_PER_SECOND
-- data: bytes_per_second BYTES_PER_SECOND
-- data: bound TEXT
-- data: roof_percent PERCENT
-- data: location PLACE
-- data: percent PERCENT
-- data: kind TEXT
-- data: estimated TEXT
-- data: peak TEXT
-- data: precision TEXT
-- data: peak_flops_per_second FLOPS_PER_SECOND
-- data: peak_bytes_per_second BYTES_PER_SECOND
WITH total AS (SELECT sum(total_ns) AS all_ns FROM op_kinds),
costs AS (
  SELECT c.*, shapes, dtypes, file || ':' || line AS location,
         -- A table joins the small rows of an operator, as the thousands of shapes of a growing cache.
         $brief AND sum(gpu_ns) OVER (PARTITION BY operator, shapes, dtypes, backward, file, line) < 0.005 * all_ns AS small
  FROM operator_costs c JOIN (SELECT DISTINCT operator_id, shapes, dtypes FROM operators) USING (operator_id)
       LEFT JOIN stack_lines USING (stack_id), total),
summed AS (
  SELECT operator, if(small, NULL, shapes) AS shapes, if(small, NULL, dtypes) AS dtypes, backward, kind, small,
         if(count(DISTINCT location) = 1, min(location), NULL) AS location, arg_max(label, (gpu_ns, label)) AS largest,
         count(DISTINCT label) AS labels, bool_or(estimated) AS estimated, bool_and(roof = 'transfer') AS transfer,
         nullif(sum(calls), 0)::BIGINT AS calls, sum(gpu_ns)::BIGINT AS gpu_ns, nullif(sum(flops), 0) AS flops, nullif(sum(bytes), 0) AS moved_bytes,
         sum(roof_ns) AS roof_ns, sum(compute_ns) AS compute_ns, sum(memory_ns) AS memory_ns, bool_or(product) AS product,
         arg_max(peak, (gpu_ns, peak)) AS precision, arg_max(peak_flops_per_second, (gpu_ns, peak)) AS peak_flops_per_second,
         max(peak_bytes_per_second) AS peak_bytes_per_second
  FROM costs GROUP BY 1, 2, 3, 4, 5, 6, if(small, NULL, location)
  UNION ALL BY NAME
  SELECT '[no operator]' AS operator, (all_ns - (SELECT coalesce(sum(gpu_ns), 0) FROM operator_costs))::BIGINT AS gpu_ns FROM total WHERE gpu_ns > 0),
rated AS (
  SELECT *, moved_bytes AS bytes, 1e2 * gpu_ns / nullif(all_ns, 0) AS percent,
-- include: efficiency
  FROM summed, total)
SELECT * REPLACE (if(transfer, 'transfer', bound) AS bound),
       CASE WHEN roof_percent IS NOT NULL THEN if(compute_ns > memory_ns, precision, 'memory') END AS peak,
       if(transfer, 'transfer', round(roof_percent)::BIGINT || '% of ' || peak) AS of_roof,
       concat(regexp_replace(operator, '^aten::', ''), if(backward AND NOT contains(lower(operator), 'backward'), ' (bwd)', '')) AS short_name,
       if(estimated, '≈ ', '') || if(labels > 1, format('{:,} shapes, as ', labels), '') || largest AS label,
       CASE WHEN product AND peak IS DISTINCT FROM 'memory' THEN format('{:.1f} TFLOP/s', flops_per_second / 1e12)
            ELSE format('{:,.0f} GB/s', bytes_per_second / 1e9) END AS rate,
       parse_filename(location, 'both_slash') AS place
FROM rated ORDER BY gpu_ns DESC, operator, shapes, dtypes, backward, location
-- include: step-efficiency
-- note: The trace has no operators. They are recorded for PyTorch and JAX, for Theano and Torch7 under --layers, and read from the PyTorch profiler's files.
SELECT 1 FROM op_kinds HAVING count(*) > 0 AND NOT EXISTS (FROM operator_costs)
-- note: The trace has no shapes, so nothing is counted. The PyTorch profiler needs record_shapes=True.
SELECT 1 FROM operator_costs JOIN operators USING (operator_id) HAVING count(*) > 0 AND count(shapes) = 0
-- note: The peaks of [{name}|this device] are not known, so its rows have rates and no share of a roof.
SELECT DISTINCT name FROM operator_costs LEFT JOIN devices USING (process, device) WHERE device_name IS NULL AND bytes > 0 AND roof IS NULL
-- note: For {percent PERCENT} of the operators' time the shapes vary between calls that look alike, so they and their counts are estimates (≈).
SELECT 1e2 * sum(gpu_ns) FILTER (estimated) / sum(gpu_ns) AS percent FROM operator_costs HAVING percent >= 0.1
-- if empty: This trace has no finished GPU work.
