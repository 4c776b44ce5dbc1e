-- What the mean step consists of, as the rows of step_cost. Of a long trace they come from only some of its steps, so
-- their busy and idle times are each scaled to those of all.
WITH counted AS (
  SELECT *, coalesce(cause IN ('kernels', 'copies'), true) AS is_busy FROM step_cost_sample
  WHERE part IN (SELECT if(explained, -step, stretch) FROM step_times WHERE stretch IS NOT NULL)),
seen AS (SELECT is_busy, sum(total_ns) AS seen_ns FROM counted WHERE cause IS NOT NULL GROUP BY is_busy),
traced AS (SELECT avg(busy_ns) AS work_ns, avg(duration_ns - busy_ns) AS rest_ns FROM step_times WHERE stretch IS NOT NULL),
-- Where untraced steps were timed, the mean step is theirs. What tracing added comes out of the idle time first.
whole AS (SELECT least(work_ns, step_ns) AS busy_ns, coalesce(step_ns - busy_ns, rest_ns) AS idle_ns FROM traced, sampling)
SELECT cause, kernel, name, file, line, source, steps, sum(total_ns * (if(is_busy, busy_ns, idle_ns) / seen_ns)) AS step_ns,
       sum(count) / steps AS count
FROM counted JOIN seen USING (is_busy), whole, sampled_steps WHERE seen_ns > 0 GROUP BY cause, kernel, name, file, line, source, steps
