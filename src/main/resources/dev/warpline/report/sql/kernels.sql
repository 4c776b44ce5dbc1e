-- question: Which kernels take the GPU's time?
-- place: 120
-- if empty: The trace has no finished kernel. If the program uses a GPU, `warpline doctor` says why none was seen.
-- portable: op_kinds
-- trait: LISTS_KERNELS
-- trait: READS_TOTALS
-- column: total_ns DURATION Time
-- column: percent PERCENT Share
-- column: count COUNT Launches
-- optional: mean_ns DURATION Mean
-- optional: min_ns DURATION Min
-- optional: max_ns DURATION Max
-- column: name KERNEL Kernel
WITH summed AS (
  SELECT name, sum(total_ns) AS total_ns, CAST(sum(count) AS BIGINT) AS count, min(min_ns) AS min_ns, max(max_ns) AS max_ns
  FROM op_kinds WHERE kind = 'kernel' GROUP BY name)
SELECT *, 1e2 * total_ns / nullif(sum(total_ns) OVER (), 0) AS percent, total_ns / count AS mean_ns
FROM summed ORDER BY total_ns DESC, name NULLS LAST
