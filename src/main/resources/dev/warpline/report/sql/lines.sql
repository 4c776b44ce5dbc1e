-- question: Which of my lines cost GPU time, CPU time and waiting?
-- place: 70
-- if empty: The trace has no stacks. `warpline PROGRAM` records them; the PyTorch profiler needs with_stack=True.
-- trait: READS_TOTALS
-- always shown: place PLACE Line
-- data: location PLACE
-- column: gpu_ns DURATION GPU
-- column: cpu_ns DURATION CPU
-- shown: runnable_ns DURATION Runnable
-- column: gpu_wait_ns DURATION GPU wait
-- include: efficiency-shown
-- optional: other_wait_ns DURATION Other wait
-- optional: launches COUNT Launches
-- optional: backward_ns DURATION Backward
-- optional: bytes BYTES Copied
-- data: library TEXT
-- data: function TEXT
-- data: file TEXT
-- data: line ID
-- column: source TEXT Source
-- data: runnable_ns DURATION
-- data: workers COUNT
-- include: efficiency-fields
-- include: charged-frames
-- A stack with no line of the user's goes by its innermost frame. With no such frame either, it is a library's own
-- thread, start-up or exit; those share a row, unless the trace has nothing else.
placed AS MATERIALIZED (
  SELECT stack_id, if(has_own_frames, function, '[libraries alone]') AS function, file, line, NOT has_own_frames AS library
  FROM stack_lines
  WHERE NOT $all_frames AND (line IS NOT NULL OR NOT has_own_frames AND EXISTS (FROM stack_lines WHERE has_own_frames))),
places AS (
  FROM placed
  UNION ALL
  (SELECT DISTINCT ON (stack_id) stack_id, function, file, line, library
   FROM frames SEMI JOIN (FROM stack_lines ANTI JOIN placed USING (stack_id)) USING (stack_id) ORDER BY stack_id, depth)),
-- One line can lie in several functions: a lambda, a comprehension, an inlined copy.
summed AS (
  SELECT coalesce(file || ':' || line, function, '[no stack]') AS location, file, if(file IS NULL, NULL, line) AS line, worker,
         coalesce(arg_max(function, (weight, function)), '[no stack]') AS function, coalesce(bool_and(library), true) AS library,
         count(DISTINCT process) FILTER (worker) AS workers, sum(COLUMNS('^(gpu|backward|cpu|runnable|.*_wait)_ns$|^(launches|bytes|weight)$'))::BIGINT,
         sum(COLUMNS('^(flops|moved_bytes|(roof|compute|memory)_ns)$'))
  FROM costs LEFT JOIN places USING (stack_id) LEFT JOIN stack_efficiency USING (process, stack_id) GROUP BY 1, 2, 3, 4)
SELECT s.*, source, concat(
         CASE WHEN line IS NULL THEN coalesce(short_name, location)
              WHEN count(DISTINCT file) OVER (PARTITION BY parse_filename(file, 'forward_slash')) > 1
              THEN regexp_extract(location, '[^/]*/?[^/]*$') ELSE parse_filename(location, 'forward_slash') END,
         CASE WHEN workers = 1 THEN ' (worker)' WHEN worker THEN ' (' || workers || ' workers)' END) AS place,
-- include: efficiency
FROM summed s LEFT JOIN function_label USING (function)
     LEFT JOIN (SELECT file, line, min(text) AS source FROM sources GROUP BY ALL) USING (file, line)
ORDER BY weight DESC, location, worker
