-- The kinds of operation to draw. Those that finished are summed already, though scaled to the whole run.
SELECT $kind AS track_key, track_key AS name_key, process, device AS owner, stream AS part, kind AS style, name, n, time, squares
FROM (SELECT *, round(count / $scale) AS n, coalesce(total_ns / $scale, 9e18) AS time FROM op_kinds WHERE first_ns IS NOT NULL
      UNION ALL BY NAME
      SELECT kind, name, direction, src_memory, dst_memory, process, device, stream, count(*) AS n FROM gpu_ops
      WHERE start_ns IS NOT NULL AND end_ns IS NULL GROUP BY ALL)
