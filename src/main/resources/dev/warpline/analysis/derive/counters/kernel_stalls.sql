-- What the sampled warps of each kernel and shape were waiting for, by line where the code has lines.
WITH figures AS (
  SELECT shape_id, file, line, text, metric, value FROM kernel_lines JOIN profiled_shapes USING (profile_id)
  UNION ALL
  SELECT shape_id, NULL, NULL, NULL, metric, value FROM kernel_metrics JOIN profiled_shapes USING (profile_id)
  WHERE shape_id NOT IN (SELECT shape_id FROM kernel_lines JOIN profiled_shapes USING (profile_id))),
sampled AS (
  SELECT shape_id, file, line, min(text) AS source, replace(metric, 'smsp__pcsamp_warps_issue_stalled_', '') AS stall,
         try_cast(sum(value) AS BIGINT) AS samples
  FROM figures WHERE starts_with(metric, 'smsp__pcsamp_warps_issue_stalled_') AND NOT ends_with(metric, '_not_issued') AND value > 0
  GROUP BY ALL),
words(stall, family, said) AS (VALUES
  ('long_scoreboard', 'memory', 'waiting for a load from global or local memory'),
  ('short_scoreboard', 'shared', 'waiting for shared memory or a special function'),
  ('lg_throttle', 'memory', 'the queue of loads and stores is full'),
  ('mio_throttle', 'shared', 'the queue for shared memory and special functions is full'),
  ('tex_throttle', 'memory', 'the queue for textures (and on some GPUs FP64) is full'),
  ('drain', 'memory', 'waiting for its last stores before it exits'),
  ('membar', 'barrier', 'waiting at a memory fence'),
  ('barrier', 'barrier', 'waiting for the rest of the block at a barrier'),
  ('wait', 'dependency', 'waiting for the result of the instruction before'),
  ('math_pipe_throttle', 'busy', 'the arithmetic unit is busy'),
  ('gmma', 'busy', 'waiting for the tensor cores'),
  ('not_selected', 'busy', 'ready, while another warp runs'),
  ('selected', 'busy', 'running'),
  ('dispatch_stall', 'busy', 'held back by the dispatcher'),
  ('branch_resolving', 'other', 'waiting for a branch''s target'),
  ('no_instructions', 'other', 'waiting for instructions to be fetched'),
  ('imc_miss', 'other', 'waiting for a constant or an argument'),
  ('sleeping', 'other', 'asleep'),
  ('misc', 'other', 'another cause in the hardware'))
SELECT sampled.*, coalesce(family, 'other') AS family, coalesce(said, replace(stall, '_', ' ')) AS reason
FROM sampled LEFT JOIN words USING (stall)
