-- For each device, the work that it never finished.
SELECT process, device, arg_min(stack_id, launch_ns) AS stack_id, min(start_ns) AS start_ns, max(end_ns) AS end_ns
FROM unfinished_ops GROUP BY ALL
