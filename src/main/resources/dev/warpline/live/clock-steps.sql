-- The steps of one process by the host's clock, which sees those between windows too.
WITH inside AS (FROM clock_steps WHERE mark = $mark AND start_ns >= $from AND end_ns <= $to)
SELECT end_ns, (end_ns - start_ns) // steps AS duration_ns, steps FROM inside
WHERE process = (SELECT process FROM inside GROUP BY process ORDER BY sum(end_ns - start_ns) DESC, process LIMIT 1) ORDER BY end_ns
