-- always shown: place PLACE Line
-- column: gpu_ns DURATION GPU
-- optional: idle_ns DURATION GPU idle
-- optional: launches COUNT Launches
-- column: source TEXT Source
-- A line answers for the GPU work that it launches and for the idle time that it causes.
SELECT line_label(file, line) AS place, file, line, any_value(source) AS source,
       round(coalesce(sum(step_ns) FILTER (cause IS NULL), 0))::BIGINT AS gpu_ns,
       round(coalesce(sum(step_ns) FILTER (cause IS NOT NULL), 0))::BIGINT AS idle_ns,
       round(coalesce(sum(count) FILTER (kernel), 0))::BIGINT AS launches
FROM mean_step WHERE line IS NOT NULL GROUP BY file, line ORDER BY gpu_ns + idle_ns DESC, file, line
