-- The time that advice is about, in one row. Of a long loop it is some steps from the middle, so that reading it is cheap.
-- Steps from different windows of tracing have untraced time between them, so it takes those of the longest window.
WITH runs AS (SELECT *, sum(duration_ns) OVER (ORDER BY step) - end_ns AS run FROM step_times),
steady AS (SELECT step, t.start_ns, t.end_ns, duration_ns, step_ns, greatest(8, 200000 // greatest(1, p.launches)) AS enough
           FROM runs t, phases p WHERE kind <> 'warm_up' AND (step > 1 OR stretch IS NOT NULL) AND $is_loop
           AND run = (SELECT run FROM runs GROUP BY run ORDER BY count(stretch) DESC, run LIMIT 1)),
ends AS (SELECT min(step) AS low, max(step) AS high, min(step) FILTER (duration_ns > step_ns) AS first_slow FROM steady)
FROM (SELECT count(*) AS steps, min(start_ns) AS from_ns, max(end_ns) AS to_ns,
             -- A loader's first batches come from queues that filled during warm-up.
             avg(duration_ns) FILTER (step >= first_slow AND first_slow < (low + high) / 2) AS sustained_ns
      FROM steady, ends WHERE abs(2 * step - low - high) <= enough),
     (SELECT any_value(name) AS device, any_value(multiprocessors) AS multiprocessors, any_value(compute_major) AS compute_major,
             any_value(memory_bytes >> 30) AS gibibytes, any_value(api) AS api
      FROM (FROM devices SEMI JOIN op_kinds USING (process, device) ORDER BY process, device LIMIT 1)),
     (SELECT count(DISTINCT (process, device)) AS devices, count(DISTINCT process) AS processes FROM op_kinds),
     (SELECT 1 - sum(overlap_ns) / sum(total_ns) AS exposed FROM overlap_time WHERE pair = 'communication with compute'),
     (SELECT count(DISTINCT stack_id) FILTER (kind = 'graph_break') AS graph_breaks,
             mode(stack_id) FILTER (kind = 'graph_break') AS break_stack, mode(reason) FILTER (kind = 'graph_break') AS break_reason,
             count(*) FILTER (kind = 'recompile') AS recompiles,
             mode(stack_id) FILTER (kind = 'recompile') AS recompile_stack, mode(reason) FILTER (kind = 'recompile') AS recompile_reason
      FROM compile_causes)
