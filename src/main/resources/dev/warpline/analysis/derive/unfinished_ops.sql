-- The operations that never finished, each from when it could have begun until its process ended.
-- Work with no times is not that if a wait returned after it, or if later work in its stream has times.
WITH untimed AS MATERIALIZED (
  SELECT op_id, kind, name, process, device, stream, call_id, stack_id, start_ns FROM gpu_ops
  WHERE end_ns IS NULL AND false_time IS NOT true),
launched AS MATERIALIZED (
  SELECT u.*, thread, coalesce(c.start_ns, u.start_ns) AS launch_ns
  FROM untimed u LEFT JOIN (SELECT call_id, thread, start_ns FROM calls SEMI JOIN untimed USING (call_id)) c USING (call_id)),
waited AS (
  SELECT process, thread, max(start_ns) AS wait_ns FROM calls
  WHERE waits AND end_ns IS NOT NULL AND EXISTS (FROM untimed) GROUP BY ALL),
finished AS (
  SELECT process, device, stream, max(end_ns) AS end_ns, arg_max(call_id, end_ns) AS call_id FROM gpu_ops
  WHERE end_ns IS NOT NULL AND EXISTS (FROM untimed) GROUP BY ALL),
followed AS (
  SELECT f.*, c.start_ns AS launch_ns
  FROM finished f LEFT JOIN (SELECT call_id, start_ns FROM calls SEMI JOIN finished USING (call_id)) c USING (call_id)),
hung AS (
  SELECT l.*, greatest(l.launch_ns, f.end_ns) AS ready_ns
  FROM launched l LEFT JOIN waited w USING (process, thread)
       LEFT JOIN followed f ON (f.process, f.device, f.stream) = (l.process, l.device, l.stream)
  WHERE l.launch_ns IS NOT NULL AND coalesce(f.launch_ns <= l.launch_ns, true)
  -- A wait may have been for another stream. The recorder knows, and has then counted a loss.
  QUALIFY coalesce(wait_ns < l.launch_ns, true)
       OR l.launch_ns = max(l.launch_ns) OVER (PARTITION BY l.process)
          AND l.process IN (SELECT process FROM losses WHERE cause = 'no_result'))
-- A launch may not know its device. Then it is the process's first.
SELECT op_id, kind, name, process, coalesce(device, first_device) AS device, stream, stack_id, launch_ns,
       start_ns IS NOT NULL AS started, ready_ns AS start_ns, end_ns
FROM hung LEFT JOIN (SELECT process, max(end_ns) AS end_ns FROM processes GROUP BY process) USING (process)
     LEFT JOIN (SELECT process, min(device) AS first_device FROM devices GROUP BY process) USING (process)
