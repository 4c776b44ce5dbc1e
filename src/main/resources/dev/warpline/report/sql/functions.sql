-- question: Which functions cost the most, with and without what they call?
-- place: 80
-- if empty: The trace has no stacks. `warpline PROGRAM` records them; the PyTorch profiler needs with_stack=True.
-- trait: READS_TOTALS
-- column: gpu_ns DURATION GPU
-- column: cpu_ns DURATION CPU
-- shown: runnable_ns DURATION Runnable
-- optional: gpu_wait_ns DURATION GPU wait
-- optional: other_wait_ns DURATION Other wait
-- optional: self_gpu_ns DURATION Own GPU
-- optional: self_cpu_ns DURATION Own CPU
-- optional: launches COUNT Launches
-- data: function TEXT
-- data: file TEXT
-- data: runnable_ns DURATION
-- always shown: label TEXT Function
-- include: charged-frames
-- A recursive function counts once in a stack.
members AS (
  SELECT stack_id, function, file, min(depth) = min(min(depth)) OVER (PARTITION BY stack_id) AS innermost
  FROM frames GROUP BY stack_id, function, file),
summed AS (
  SELECT coalesce(function, '[no stack]') AS function, file, sum(COLUMNS('_ns$|^(launches|weight)$'))::BIGINT,
         sum(if(NOT innermost, 0, costs.gpu_ns))::BIGINT AS self_gpu_ns, sum(if(NOT innermost, 0, costs.cpu_ns))::BIGINT AS self_cpu_ns
  FROM costs LEFT JOIN members USING (stack_id) GROUP BY 1, 2)
SELECT *, concat(coalesce(short_name, function), ' (' || parse_filename(file, 'forward_slash') || ')') AS label
FROM summed LEFT JOIN function_label USING (function) ORDER BY weight DESC, function, file
