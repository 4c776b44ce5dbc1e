-- The times of each stretch of steps, and of the whole run where the stretch is NULL.
-- A line answers for the GPU work that it launches and for the idle time that it causes.
WITH parts AS (
  SELECT DISTINCT if(explained, -step, stretch) AS part, stretch FROM step_times WHERE stretch IS NOT NULL),
costs AS (
  SELECT stretch, cause, kernel, name, file, line, source, total_ns FROM step_cost JOIN parts USING (part)
  UNION ALL SELECT NULL, cause, kernel, name, file, line, source, round(total_ns * scale)::BIGINT FROM step_cost, sampling WHERE cause IS NULL
  UNION ALL SELECT NULL, cause, false, label, file, line, source, total_ns FROM estimated_wall_time),
figures AS (
  SELECT stretch, CASE WHEN cause IS NOT NULL THEN 'cause' WHEN kernel THEN 'kernel' ELSE 'copy' END AS section, name,
         '' AS source, total_ns FROM costs
  UNION ALL SELECT stretch, 'total', '', '', total_ns FROM costs WHERE cause IS NOT NULL
  UNION ALL SELECT stretch, 'line', line_label(file, line), trim(coalesce(source, ''), e' \t'), total_ns
            FROM costs WHERE file IS NOT NULL
  UNION ALL SELECT NULL, 'operator', operator, '', gpu_ns FROM operator_costs
  UNION ALL SELECT stretch, 'operator', name, '', gpu_ns
            FROM step_operators JOIN (SELECT DISTINCT operator_id, name FROM operators) USING (operator_id)
  UNION ALL SELECT NULL, 'compile', concat_ws(' ', kind, name), '', total_ns FROM start_up_work WHERE total_ns > 0)
SELECT stretch, steps, section, name, source, sum(total_ns) AS total_ns
FROM figures LEFT JOIN (SELECT stretch, count(*) AS steps FROM step_times GROUP BY stretch) USING (stretch)
GROUP BY ALL ORDER BY ALL
