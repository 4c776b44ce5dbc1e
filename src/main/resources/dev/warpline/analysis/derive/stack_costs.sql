-- What each stack cost in each process. Waits for the GPU are timed by their calls, which is exact; the rest of the
-- host's time comes from samples. Where calls are traced only in windows, so do the waits.
WITH RECURSIVE waits AS MATERIALIZED (
  SELECT process, stack_id, sum(end_ns - start_ns) AS gpu_wait FROM calls
  WHERE waits AND stack_id IS NOT NULL AND end_ns IS NOT NULL AND NOT EXISTS (FROM tracing_spans) GROUP BY ALL),
whole AS (
  SELECT process, stack_id, sum(end_ns - start_ns) AS gpu, sum(end_ns - start_ns) FILTER (backward) AS backward,
         count(*) FILTER (kind = 'kernel') AS kernels, sum(bytes) FILTER (kind = 'memcpy') AS copied
  FROM gpu_ops WHERE end_ns IS NOT NULL GROUP BY process, stack_id, gpu_ops.backward
  UNION ALL BY NAME SELECT process, stack_id, total_ns AS gpu, count AS kernels FROM kernel_totals
  UNION ALL BY NAME FROM waits
  UNION ALL BY NAME
  SELECT process, stack_id, sum(weight_ns) FILTER (state = 'running') AS cpu, sum(weight_ns) FILTER (state = 'runnable') AS runnable,
         sum(weight_ns) FILTER (state NOT IN ('running', 'runnable', 'gpu')) AS other_wait,
         if(stack_id IN (SELECT stack_id FROM waits), NULL, sum(weight_ns) FILTER (state = 'gpu')) AS gpu_wait
  FROM samples GROUP BY process, stack_id),
parts AS MATERIALIZED (
  SELECT process, coalesce(part, stack_id) AS stack_id, portion(COLUMNS('^(gpu|backward|cpu|runnable|.*_wait)$'), low, high) AS "\0",
         if(NOT leads, 0, COLUMNS('^(kernels|copied)$')) AS "\0"
  FROM whole LEFT JOIN stack_shares USING (stack_id)),
-- A worker descends from a process that ran the user's code. A shell or a launcher has none.
workers(pid, host) AS (
  SELECT pid, host FROM processes child WHERE EXISTS (
    FROM processes parent WHERE parent.pid = child.parent_pid AND parent.host IS NOT DISTINCT FROM child.host
    AND parent.process IN (SELECT process FROM parts JOIN stack_lines USING (stack_id) WHERE line IS NOT NULL))
  UNION
  SELECT child.pid, child.host FROM processes child JOIN workers w ON w.pid = child.parent_pid AND w.host IS NOT DISTINCT FROM child.host)
SELECT process, stack_id,
       coalesce(process IN (SELECT process FROM processes p JOIN workers w ON w.pid = p.pid AND w.host IS NOT DISTINCT FROM p.host), false) AS worker,
       coalesce(sum(gpu), 0)::BIGINT AS gpu_ns, coalesce(sum(backward), 0)::BIGINT AS backward_ns,
       coalesce(sum(cpu), 0)::BIGINT AS cpu_ns, coalesce(sum(runnable), 0)::BIGINT AS runnable_ns,
       coalesce(sum(gpu_wait), 0)::BIGINT AS gpu_wait_ns,
       coalesce(sum(other_wait) FILTER (has_own_frames), 0)::BIGINT AS other_wait_ns,
       -- A library's thread that sleeps until it is needed is nobody's waiting.
       coalesce(sum(other_wait) FILTER (has_own_frames IS NOT true), 0)::BIGINT AS library_wait_ns,
       coalesce(sum(kernels), 0)::BIGINT AS launches, coalesce(sum(copied), 0)::BIGINT AS bytes
FROM parts LEFT JOIN stack_lines USING (stack_id) GROUP BY process, stack_id
