-- The finished operations of each name in each stream. Spark runs this too.
SELECT kind, name, direction, src_memory, dst_memory, process, device, stream, min(start_ns) AS first_ns,
       max(end_ns) AS last_ns, count(*) AS count, try_cast(sum(end_ns - start_ns) AS BIGINT) AS total_ns,
       min(end_ns - start_ns) AS min_ns, max(end_ns - start_ns) AS max_ns, try_cast(sum(bytes) AS BIGINT) AS bytes,
       try_cast(sum(CASE WHEN bytes IS NOT NULL THEN end_ns - start_ns END) AS BIGINT) AS sized_ns,
       sum(CAST(end_ns - start_ns AS DOUBLE) * CAST(end_ns - start_ns AS DOUBLE)) AS squares
FROM gpu_ops WHERE start_ns IS NOT NULL AND end_ns IS NOT NULL GROUP BY ALL
UNION ALL
SELECT 'kernel', name, NULL, NULL, NULL, process, device, NULL, NULL, NULL, count, total_ns, NULL, NULL, NULL, NULL, NULL
FROM kernel_totals
