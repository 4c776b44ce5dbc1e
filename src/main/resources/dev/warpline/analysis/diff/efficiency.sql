-- What the operators, and the lines that call them, count and achieve: in the whole run, and in the mean step.
WITH costs AS (
  SELECT false AS per_step, operator, stack_id, gpu_ns, flops::DOUBLE AS flops, bytes::DOUBLE AS bytes, roof_ns, compute_ns, memory_ns FROM operator_costs
  UNION ALL SELECT true, operator, stack_id, gpu_ns, flops, bytes, roof_ns, compute_ns, memory_ns FROM step_operator_costs),
sums AS (
  SELECT per_step, 'operator' AS section, operator AS name, '' AS source, sum(COLUMNS('_ns$|^(flops|bytes)$')) FROM costs GROUP BY 1, 2, 3, 4
  UNION ALL BY NAME
  SELECT per_step, 'line' AS section, line_label(file, line) AS name, trim(coalesce(text, ''), e' \t') AS source,
         sum(COLUMNS('_ns$|^(flops|bytes)$') * coalesce(high - low, 1))
  FROM costs LEFT JOIN stack_shares s USING (stack_id) JOIN stack_lines l ON l.stack_id = coalesce(part, costs.stack_id)
  WHERE file IS NOT NULL GROUP BY 1, 2, 3, 4
  UNION ALL BY NAME
  SELECT true AS per_step, 'total' AS section, '' AS name, '' AS source, flops, step_ns * devices AS gpu_ns FROM step_efficiency)
SELECT *, 1e9 * flops / nullif(gpu_ns, 0) AS flops_per_second, 1e9 * bytes / nullif(gpu_ns, 0) AS bytes_per_second,
       share_of_roof(roof_ns, compute_ns, memory_ns, gpu_ns) AS roof_percent, bound_by(roof_percent, compute_ns, memory_ns) AS bound
FROM sums
