-- What was traced from $from to $to, in one row. Only the loop that takes the most time counts.
WITH spans AS (
  SELECT process, traced, least(end_ns, $to) - greatest(start_ns, $from) AS ns FROM tracing_spans WHERE ns > 0),
inside AS MATERIALIZED (FROM clock_steps WHERE start_ns >= $from AND end_ns <= $to),
main AS MATERIALIZED (
  SELECT *, (end_ns - start_ns) / steps AS each_ns FROM inside
  WHERE mark = (SELECT mark FROM inside GROUP BY mark ORDER BY sum(end_ns - start_ns) DESC, mark LIMIT 1)),
loops AS (
  SELECT process, max(step) - min(step - steps) AS steps, min(start_ns) AS start_ns, max(end_ns) AS end_ns,
         -- Older traces don't say how many of a mixed row's steps were traced.
         sum(coalesce(main.traced_steps, if(tracing IN ('first', 'on'), main.steps, 0))) AS traced_steps
  FROM main GROUP BY process)
FROM (SELECT count(DISTINCT process) AS processes, count(*) FILTER (traced) AS windows, coalesce(sum(ns) FILTER (traced), 0)::BIGINT AS traced_ns,
             coalesce(sum(ns), 0)::BIGINT AS watched_ns
      FROM spans WHERE process IN (SELECT process FROM loops) OR NOT EXISTS (FROM loops)),
     (SELECT max(steps) AS steps, sum(steps) / nullif(sum(traced_steps), 0) AS step_scale,
             min(start_ns) AS start_ns, max(end_ns) AS end_ns FROM loops),
     (SELECT any_value(mark) AS mark, sum(end_ns - start_ns) FILTER (tracing = 'off') / sum(steps) FILTER (tracing = 'off') AS step_ns,
             -- Medians, since a rare long step falls among the few traced ones by chance.
             median(each_ns) FILTER (tracing = 'off') AS usual_ns, median(each_ns) FILTER (tracing = 'on') AS usual_traced_ns,
             median(each_ns) FILTER (tracing = 'first') AS usual_first_ns, count(*) FILTER (tracing = 'on') AS timed,
             sum(steps) FILTER (tracing = 'on') AS later_steps, sum(steps) FILTER (tracing = 'first') AS first_steps
      FROM main),
     (SELECT count(*) AS calls,
             count(*) FILTER (start_ns BETWEEN (SELECT min(start_ns) FROM loops) AND (SELECT max(end_ns) FROM loops)) AS loop_calls
      FROM calls WHERE start_ns >= $from AND start_ns < $to),
     (SELECT count(*) > 0 AS is_random FROM settings WHERE name = 'duty' AND value <> '0%')
