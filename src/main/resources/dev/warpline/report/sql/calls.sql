-- question: Which CUDA and OpenCL calls take the CPU's time?
-- place: 140
-- if empty: The trace has no CUDA or OpenCL calls. If the program makes some, `warpline doctor` says why they were not seen.
-- column: total_ns DURATION Time
-- column: percent PERCENT Share
-- column: count COUNT Calls
-- optional: mean_ns DURATION Mean
-- optional: min_ns DURATION Min
-- optional: max_ns DURATION Max
-- optional: errors COUNT Errors
-- data: api TEXT
-- column: name TEXT Call
WITH summed AS (
  SELECT api, name, sum(total_ns) AS total_ns, sum(count)::BIGINT AS count, min(min_ns) AS min_ns, max(max_ns) AS max_ns,
         sum(errors)::BIGINT AS errors
  FROM call_kinds GROUP BY api, name)
SELECT *, 1e2 * total_ns / nullif(sum(total_ns) OVER (), 0) AS percent, total_ns / count AS mean_ns
FROM summed ORDER BY total_ns DESC, name
