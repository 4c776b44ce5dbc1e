-- The steps by the host's clock, which sees those between windows too. They are of the loop that takes the most time.
WITH inside AS (FROM clock_steps WHERE start_ns >= $start AND end_ns <= $end),
main AS (SELECT process, mark FROM inside GROUP BY ALL ORDER BY sum(end_ns - start_ns) DESC, process, mark LIMIT 1)
SELECT end_ns, (end_ns - start_ns) // steps AS duration_ns, steps FROM inside JOIN main USING (process, mark) ORDER BY end_ns
