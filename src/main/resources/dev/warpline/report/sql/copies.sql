-- question: How much is copied, which way, and how fast?
-- place: 130
-- if empty: The trace has no copies. `warpline report calls` shows what the program did ask of the GPU.
-- column: operation TEXT Operation
-- shown: memory TEXT Memory
-- data: kind TEXT
-- data: direction TEXT
-- data: src_memory TEXT
-- data: dst_memory TEXT
-- column: count COUNT Count
-- column: bytes BYTES Size
-- column: total_ns DURATION Time
-- column: bytes_per_second BYTES_PER_SECOND Bandwidth
SELECT if(kind = 'migration' AND name IN ('[map]', '[unmap]'), trim(name, '[]'), concat_ws(' ', kind, direction)) AS operation,
       nullif(concat_ws(' → ', src_memory, dst_memory), '') AS memory, kind, direction, src_memory, dst_memory,
       sum(count)::BIGINT AS count, sum(bytes) AS bytes, sum(total_ns) AS total_ns,
       sum(bytes) * 1e9 / nullif(sum(sized_ns) FILTER (kind <> 'memset'), 0) AS bytes_per_second
FROM op_kinds WHERE kind <> 'kernel' GROUP BY ALL ORDER BY total_ns DESC, operation, memory
