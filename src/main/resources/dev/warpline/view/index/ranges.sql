-- The kinds of range to draw.
SELECT $track AS track_key, $name AS name_key, process, thread AS owner, source AS part, 'range:' || source AS style, name,
       0 AS n, time, 0 AS squares
FROM (SELECT process, thread, source, name, sum(end_ns - start_ns) AS time FROM ranges WHERE start_ns IS NOT NULL GROUP BY ALL)
