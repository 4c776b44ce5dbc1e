-- The rows of wall_time for all devices as one, with the time between random windows shared out. Work is scaled, and
-- the rest goes to the causes of idleness as they share the traced time. Start-up is seen throughout, and stays as it is.
WITH own AS (SELECT *, idle AND cause <> 'compile' AS stretches FROM wall_time WHERE gpu IS NULL),
sums AS (
  SELECT sum(total_ns) FILTER (cause IN ('kernels', 'copies')) AS busy_ns, sum(total_ns) FILTER (stretches) AS idle_ns,
         sum(total_ns) FILTER (cause = 'not_traced') AS untraced_ns FROM own),
factors AS (
  SELECT is_random AND busy_ns > 0 AND idle_ns > 0 AND untraced_ns > 0 AS shares_out, least(scale, 1 + untraced_ns / busy_ns) AS of_work,
         1 + (untraced_ns - (of_work - 1) * busy_ns) / idle_ns AS of_idle
  FROM sums, sampling)
SELECT cause, label, file, line, source,
       if(shares_out, round(total_ns * CASE WHEN stretches THEN of_idle WHEN idle THEN 1 ELSE of_work END)::BIGINT, total_ns) AS total_ns
FROM own, factors WHERE NOT coalesce(shares_out AND cause = 'not_traced', false)
