-- What each explained step spent beyond the usual step: the largest thing, and the next if it is three tenths of that.
WITH costs AS (
  SELECT part, cause, name, if(cause IS NULL, NULL, line_label(file, line)) AS place,
         sum(total_ns) AS total, sum(count) AS times
  FROM step_cost WHERE part < 8 AND coalesce(cause NOT IN ('kernels', 'copies'), true) GROUP BY ALL),
usual AS (
  SELECT name, place, sum(total) / steps AS usual_total, sum(times) / steps AS usual_times
  FROM costs, (SELECT count(stretch) AS steps FROM step_times WHERE NOT explained) WHERE part >= 0 GROUP BY name, place, steps)
SELECT -part AS step, cause, c.name, c.place, (total - coalesce(usual_total, 0))::BIGINT AS extra_ns,
       round(times - coalesce(usual_times, 0))::BIGINT AS more, '' AS words
FROM costs c LEFT JOIN usual u ON c.name = u.name AND c.place IS NOT DISTINCT FROM u.place
WHERE part < 0 AND extra_ns > 0
WINDOW largest AS (PARTITION BY part ORDER BY extra_ns DESC, c.name, c.place)
QUALIFY row_number() OVER largest <= 2 AND extra_ns >= 0.3 * first_value(extra_ns) OVER largest
ORDER BY step, extra_ns DESC, c.name
