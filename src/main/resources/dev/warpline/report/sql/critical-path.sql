-- question: Which kernels, copies, calls and lines decide how long the run takes?
-- place: 60
-- column: path_ns DURATION On the path
-- column: percent PERCENT Share
-- column: count COUNT Times
-- column: kind TEXT Kind
-- column: name KERNEL What
-- include: line-columns
-- optional: range TEXT Range
WITH summed AS (SELECT kind, name, file, line, source, range, sum(total_ns) AS total, sum(count) AS pieces FROM path_time GROUP BY ALL),
-- For people, the smallest of each kind are joined, so that the sum still holds.
ranked AS (
  SELECT *, $brief AND count(*) OVER () > 20 AND row_number() OVER (ORDER BY total DESC, name, file, line, range) > 15 AS rest
  FROM summed),
joined AS (
  SELECT kind, rest, if(rest, 'the rest', name) AS name,
         if(rest, NULL, file) AS file, if(rest, NULL, line) AS line, if(rest, NULL, source) AS source, if(rest, NULL, range) AS range,
         sum(total)::BIGINT AS path_ns, sum(pieces)::BIGINT AS count, count(ranked.file) > 0 AS has_lines
  FROM ranked GROUP BY ALL)
SELECT *, 1e2 * path_ns / $wall AS percent, file || ':' || line AS location,
       if(rest AND has_lines, 'other lines', line_label(file, line)) AS place
FROM joined ORDER BY rest, path_ns DESC, kind, name, file, line, range
-- include: missing-data
