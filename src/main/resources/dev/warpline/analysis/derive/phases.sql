-- The loop in one row, or in none. What lies before it is start-up, and what follows it is exit.
-- Under a duty cycle, the clock of steps knows how many there were in all, and how long they take untraced.
WITH seen AS (
  SELECT origin, marked, estimated, count(*) AS steps, count(*) FILTER (kind = 'warm_up') AS warm_up_steps,
         count(*) FILTER (kind = 'outlier') AS outliers, count(stretch) AS counted_steps,
         round(avg(duration_ns) FILTER (stretch IS NOT NULL))::BIGINT AS step_ns, quantile_disc(launches, 0.5) AS launches,
         min(start_ns) AS start_ns, min(start_ns) FILTER (kind <> 'warm_up') AS steady_from_ns, max(end_ns) AS end_ns,
         sum(busy_ns) FILTER (kind <> 'warm_up')::BIGINT AS steady_busy_ns
  FROM step_times, step_origin GROUP BY origin, marked, estimated)
SELECT p.* REPLACE (coalesce(c.steps, round(p.steps * scale)::BIGINT) AS steps,
                    coalesce(c.steps, round(counted_steps * scale)::BIGINT) AS counted_steps, coalesce(c.step_ns, p.step_ns) AS step_ns,
                    coalesce(c.start_ns, p.start_ns) AS start_ns, coalesce(c.start_ns, steady_from_ns) AS steady_from_ns,
                    coalesce(c.end_ns, p.end_ns) AS end_ns,
                    if(scale = 1, steady_busy_ns,
                       least(coalesce(c.end_ns - c.start_ns, p.end_ns - steady_from_ns),
                             round(steady_busy_ns * coalesce(c.steps / (p.steps - warm_up_steps), scale))::BIGINT)) AS steady_busy_ns)
FROM seen p, sampling c
