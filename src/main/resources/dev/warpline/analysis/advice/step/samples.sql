-- What the threads did in the period.
WITH used AS MATERIALIZED (
  SELECT s.process, thread, state, stack_id, coalesce(time_ns <= until_ns, false) AS starts_up, sum(weight_ns) AS ns,
         min(time_ns) AS first_ns, max(time_ns) AS last_ns
  FROM (FROM samples WHERE time_ns > $from AND time_ns <= $to AND weight_ns > 0) s
  ASOF LEFT JOIN starting_up u ON s.process = u.process AND time_ns > start_ns
  GROUP BY ALL ORDER BY ns DESC LIMIT 20000),
$frames
SELECT u.*, inside, thread = pid AS is_main,
       EXISTS (FROM threads t WHERE t.process = u.process AND t.thread = u.thread AND name LIKE '%gloo%') AS communicates
FROM used u LEFT JOIN frames USING (stack_id) LEFT JOIN (SELECT process, min(pid) AS pid FROM processes GROUP BY process) USING (process)
ORDER BY ns DESC, process, thread, stack_id
