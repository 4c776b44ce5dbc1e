-- A loop with less of the GPU's time, of its work, or of the time until that work ends is not what the program is about.
-- What a compiler launches before it, to time its choices, is not the program's work.
-- Steps count the launches of one process, so the other ranks' are left out.
WITH busiest AS (SELECT process AS owner, sum(count) AS ops FROM op_kinds GROUP BY process ORDER BY ops DESC, process LIMIT 1),
trials AS (
  SELECT count(*) FILTER (process = (SELECT owner FROM busiest)) AS trials, coalesce(sum(end_ns - start_ns), 0) AS trials_ns
  FROM (FROM gpu_ops WHERE end_ns < $start) o ASOF JOIN starting_up USING (process, start_ns) WHERE o.start_ns <= until_ns),
steps AS (
  -- Under a duty cycle, each listed step stands for many.
  SELECT sum(busy_ns * weight / scale) AS busy_ns, sum(launches * weight) AS launches,
         sum(duration_ns * weight) FILTER (stretch IS NOT NULL) AS counted_ns
  FROM step_times, (SELECT steps / (SELECT count(*) FROM step_times) AS weight FROM phases), (SELECT scale FROM sampling)),
-- An evaluation lies in an outlier that launches more than a step does, or after the loop. Other outliers are disturbances.
other_work AS (
  SELECT t.start_ns, t.end_ns FROM step_times t, phases p WHERE kind = 'outlier' AND stretch IS NULL AND t.launches > p.launches
  UNION ALL SELECT end_ns, greatest(end_ns, (SELECT max(last_ns) FROM op_kinds WHERE kind = 'kernel')) FROM phases),
other AS (
  SELECT (SELECT sum(end_ns - start_ns) FROM other_work) - coalesce(sum(least(r.end_ns, w.end_ns) - r.start_ns), 0) AS other_ns
  FROM ranges r JOIN other_work w ON source = 'compile' AND r.start_ns >= w.start_ns AND r.start_ns < w.end_ns)
SELECT count(*) FROM steps, trials, other
WHERE busy_ns >= 0.5 * ((SELECT sum(total_ns) FROM wall_time WHERE gpu IS NULL AND cause IN ('kernels', 'copies')) - trials_ns)
      AND launches >= 0.7 * ((SELECT ops FROM busiest) - trials) AND counted_ns >= 1.5 * other_ns AND EXISTS (FROM mean_step)
