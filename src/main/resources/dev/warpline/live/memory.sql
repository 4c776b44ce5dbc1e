-- What the program holds at the end of the window, by kind. Resident memory is read only when it changes.
WITH held AS (
  SELECT process, memory_kind AS kind, bytes, end_ns FROM allocations
  UNION ALL SELECT process, if(device IS NULL, 'host_tensors', 'tensors'), bytes, end_ns FROM tensors
  UNION ALL SELECT process, 'resident', arg_max(bytes, time_ns), NULL FROM process_memory
            WHERE device IS NULL AND time_ns < $to GROUP BY process)
SELECT kind, sum(bytes)::BIGINT AS bytes FROM held
WHERE kind IS NOT NULL AND coalesce(end_ns >= $to, true) AND process NOT IN (SELECT process FROM processes WHERE end_ns < $to)
GROUP BY kind HAVING sum(bytes) > 0 ORDER BY kind <> 'tensors', kind <> 'device', kind <> 'resident', kind
