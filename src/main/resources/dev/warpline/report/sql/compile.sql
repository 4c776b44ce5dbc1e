-- question: What does start-up consist of: imports, contexts, compilers, caches, graph breaks, autotuning?
-- place: 230
-- if empty: The trace has no imports, contexts or compiling. `warpline PROGRAM` records them from the start.
-- column: total_ns DURATION Time
-- column: count COUNT Count
-- optional: first_ns TIME First at
-- column: kind TEXT Kind
-- column: name TEXT What
-- optional: exit_status ID Exit
-- data: detail TEXT
-- shown: short_detail TEXT Detail
-- include: line-columns
WITH causes AS (
  SELECT replace(kind, '_', ' ') AS kind, reason AS name, file, line, text AS source, count(*) AS count,
         min(time_ns) AS first_ns, arg_min(detail, time_ns) AS detail, true AS is_cause
  FROM compile_causes LEFT JOIN stack_lines USING (stack_id) GROUP BY ALL)
SELECT * REPLACE (first_ns - $origin AS first_ns), file || ':' || line AS location,
       line_label(file, line) AS place,
       if(is_cause, nullif(regexp_extract(detail, 'Explanation: (.*)', 1), ''), detail) AS gist,
       if(length(gist) > 60, left(gist, 59) || '…', gist) AS short_detail
FROM (FROM start_up_work UNION ALL BY NAME FROM causes)
ORDER BY is_cause NULLS LAST, total_ns DESC, if(is_cause, first_ns, NULL), name, kind, detail
