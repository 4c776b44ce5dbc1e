-- The finished operations of each name that each stack launched.
SELECT stack_id, coalesce(backward, false) AS backward, kind, name, count(*) AS count, sum(end_ns - start_ns)::BIGINT AS total_ns
FROM gpu_ops WHERE end_ns IS NOT NULL GROUP BY ALL
UNION ALL
SELECT stack_id, false, 'kernel', name, sum(count)::BIGINT, sum(total_ns)::BIGINT FROM kernel_totals GROUP BY stack_id, name
