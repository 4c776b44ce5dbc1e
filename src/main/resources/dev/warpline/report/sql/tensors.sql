-- question: What holds the memory when it runs out, or else at its peak?
-- place: 211
-- include: memory-moment
-- column: bytes BYTES Held
-- column: percent PERCENT Share
-- optional: count COUNT Blocks
-- data: largest_bytes BYTES
-- data: category TEXT
-- shown: use TEXT Category
-- optional: layer PLACE Layer
-- optional: operator TEXT Operator
-- include: line-columns
-- For people, a line's layers and operators are joined, and named only where there is one.
joined AS (
  SELECT position, category, is_pooled, file, line, text AS source, sum(bytes) AS bytes, sum(blocks)::BIGINT AS count, max(largest_bytes) AS largest_bytes,
         if(count(DISTINCT layer) > 1, count(DISTINCT layer) || ' layers', min(layer)) AS layer,
         if(count(DISTINCT operator) > 1, count(DISTINCT operator) || ' operators', min(operator)) AS operator
  FROM memory_holder h LEFT JOIN stack_lines USING (stack_id)
  GROUP BY position, category, is_pooled, file, line, text, if($brief, NULL, h.layer), if($brief, NULL, h.operator))
SELECT * REPLACE (bytes::BIGINT AS bytes),
       coalesce(category, if(NOT is_pooled AND bool_or(is_pooled) OVER (PARTITION BY position), 'outside the pool', NULL)) AS use,
       100 * bytes / sum(bytes) OVER (PARTITION BY position) AS percent,
       file || ':' || line AS location, line_label(file, line) AS place
FROM joined JOIN moments USING (position)
QUALIFY NOT $brief OR row_number() OVER (PARTITION BY position ORDER BY bytes DESC, file, line, category) <= 15
ORDER BY position, bytes DESC, file, line, category, layer, operator
-- include: memory-moment-note
