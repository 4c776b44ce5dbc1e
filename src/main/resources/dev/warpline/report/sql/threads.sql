-- question: Where was each thread last seen?
-- place: 175
-- optional: rank ID Rank
-- column: pid ID Pid
-- column: thread ID Thread
-- optional: name TEXT Name
-- optional: seen_ns TIME Seen
-- column: state TEXT State
-- always shown: place PLACE Line
-- data: location PLACE
-- data: source TEXT
-- column: stack TEXT Stack, innermost first
-- if empty: The trace has no CPU samples.
WITH latest AS MATERIALIZED (
  SELECT process, thread, max(time_ns) AS time_ns, arg_max(state, time_ns) AS state, arg_max(stack_id, time_ns) AS stack_id
  FROM samples GROUP BY ALL),
written AS (
  SELECT stack_id, string_agg(concat(function, ' (' || line_label(file, line) || ')'), ' ← ' ORDER BY depth) AS stack
  FROM stacks SEMI JOIN latest USING (stack_id) GROUP BY stack_id)
SELECT rank, pid, thread, name, time_ns - $origin AS seen_ns, state, file || ':' || line AS location,
       line_label(file, line) AS place, text AS source, stack
FROM latest LEFT JOIN (SELECT process, rank, pid FROM processes) USING (process) LEFT JOIN threads USING (process, thread)
     LEFT JOIN written USING (stack_id) LEFT JOIN stack_lines USING (stack_id)
ORDER BY location IS NULL, rank, pid, thread, process
