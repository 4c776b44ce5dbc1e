-- Every step of the busiest loop by the clock of steps, traced or not. Each row also has the columns of `phases`.
WITH own AS (
  FROM clock_steps WHERE (tracing <> 'mixed' OR steps < step) AND end_ns <= $end AND (process, mark) = (
    SELECT (process, mark) FROM clock_steps GROUP BY process, mark ORDER BY sum(end_ns - start_ns) DESC, process, mark LIMIT 1)),
whole AS (
  SELECT any_value(mark) AS origin, true AS marked, false AS estimated, sum(own.steps)::BIGINT AS steps, sum(own.steps)::BIGINT AS counted_steps,
         (sum(own.end_ns - own.start_ns) / sum(own.steps))::BIGINT AS step_ns, NULL::BIGINT AS launches, min(own.start_ns) AS start_ns,
         min(own.start_ns) AS steady_from_ns, max(own.end_ns) AS end_ns, NULL::BIGINT AS steady_busy_ns
  FROM own)
SELECT whole.*, (own.end_ns - own.start_ns) // own.steps AS each_ns FROM own, whole ORDER BY own.step
