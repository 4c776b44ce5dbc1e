-- question: On which lines inside the kernels do warps wait, and for what?
-- place: 204
-- column: name KERNEL Kernel
-- data: grid TEXT
-- data: block TEXT
-- optional: samples COUNT Samples
-- column: percent PERCENT Share
-- column: reason TEXT Mostly
-- data: reason_percent PERCENT
-- data: stall TEXT
-- include: line-columns
-- A line has one row, with its main reason. A kernel with no lines has one for each reason.
WITH lines AS (
  SELECT shape_id, file, line, min(source) AS source, sum(samples)::BIGINT AS line_samples, 1e2 * max(samples) / line_samples AS reason_percent,
         first(reason ORDER BY samples DESC, stall) AS reason, first(stall ORDER BY samples DESC, stall) AS stall
  FROM kernel_stalls GROUP BY shape_id, file, line, if(line IS NULL, kernel_stalls.stall, NULL)),
ranked AS (
  SELECT lines.*, name, grid, block, total_ns, line_samples AS samples, 1e2 * line_samples / sum(line_samples) OVER (PARTITION BY shape_id) AS percent,
         row_number() OVER (PARTITION BY shape_id ORDER BY line_samples DESC, file, line, stall) AS line_rank,
         dense_rank() OVER (PARTITION BY name ORDER BY total_ns DESC NULLS LAST, shape_id) AS shape_rank
  FROM lines JOIN kernel_counters USING (shape_id))
SELECT *, file || ':' || line AS location, line_label(file, line) AS place
FROM ranked WHERE NOT $brief OR (shape_rank = 1 AND line_rank <= 5 AND percent >= 2)
ORDER BY total_ns DESC NULLS LAST, shape_id, line_rank
-- if empty: The trace has no samples from inside kernels. `warpline analyze-kernels TRACE -- PROGRAM` adds them.
-- note: A stall is charged to the line that needs the result, which may come after the line that asked for it. These are the main lines of each kernel's heaviest shape; --format csv has them all.
SELECT 1 FROM kernel_stalls WHERE $brief AND line IS NOT NULL LIMIT 1
-- note: {kernels kernel has|kernels have} no lines. For code of your own, compile with `nvcc -lineinfo`, Numba's `@cuda.jit(lineinfo=True)` or CuPy's `options=("-lineinfo",)`; Triton has lines unless TRITON_DISABLE_LINE_INFO is set. Libraries such as cuBLAS and PyTorch come without, and so does ncu's CSV.
SELECT count(DISTINCT name) AS kernels FROM kernel_stalls JOIN kernel_counters USING (shape_id) WHERE line IS NULL HAVING kernels > 0
