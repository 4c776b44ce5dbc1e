-- The kinds of call to draw. Those that finished are summed already.
WITH kinds AS (
  SELECT name, waits, process, thread, total_ns, errors FROM call_kinds
  UNION ALL
  SELECT name, waits, process, thread, NULL, count(*) FILTER (error <> 0) FROM calls
  WHERE start_ns IS NOT NULL AND end_ns IS NULL GROUP BY ALL)
SELECT $kind AS track_key, xor(track_key, failed::BIGINT) AS name_key, process, thread AS owner, '' AS part,
       CASE WHEN failed THEN 'error' WHEN waits THEN 'wait' ELSE 'call' END AS style, name, 0 AS n, total_ns AS time, 0 AS squares
FROM (SELECT *, false AS failed FROM kinds UNION ALL SELECT *, true FROM kinds WHERE errors > 0)
