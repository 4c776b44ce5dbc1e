-- question: What would the peak be with a smaller batch, bf16, checkpointing or expandable segments?
-- place: 214
-- data: change TEXT
-- data: subject TEXT
-- data: batch COUNT
-- always shown: label TEXT Change
-- column: peak_bytes BYTES Tensors
-- column: needed_bytes BYTES With fragmentation
-- data: capacity_bytes BYTES
-- optional: fits TEXT Fits
-- data: largest_batch COUNT
-- shown: largest ID Largest batch
-- sorted by: largest_batch
SELECT * REPLACE (nullif(largest_batch, 0) AS largest_batch),
       CASE change WHEN 'none' THEN 'as recorded' WHEN 'batch' THEN if(batch = 0.5, 'half', 'a quarter of') || ' the batch'
                   WHEN 'bf16' THEN 'autocast to bf16' ELSE concat_ws(' ', change, subject) END AS label,
       CASE WHEN needed_bytes > capacity_bytes THEN 'no'
            WHEN needed_bytes <= capacity_bytes THEN if(EXISTS (FROM memory_failures), 'so far', 'yes') END AS fits,
       printf('%.2f ×', floor(100 * nullif(largest_batch, 0)) / 100) AS largest
FROM memory_prediction
QUALIFY NOT $brief OR row_number() OVER (PARTITION BY change ORDER BY peak_bytes, subject) <= 3
ORDER BY list_position(['none', 'batch', 'bf16', 'checkpoint each', 'checkpoint'], change), batch DESC, peak_bytes, subject
-- note: The tensors can have {capacity_bytes BYTES}.[ The largest batch that fits is {times} times this one][: {size COUNT}, if this one is {leading COUNT} as its largest input suggests][{times ?}.]
WITH input AS (FROM memory_holder WHERE position = 0 AND category = 'inputs' ORDER BY largest_bytes DESC LIMIT 1),
filled AS (
  SELECT largest_bytes, try_cast(split(regexp_extract(shapes, '^\[\[([\d, ]+)\]', 1), ',') AS BIGINT[]) AS shape,
         try_cast(regexp_extract(dtypes, '^\["[a-z]+(\d+)', 1) AS INT) / 8 AS item_bytes
  FROM input JOIN calls c USING (stack_id) JOIN gpu_ops USING (call_id) LEFT JOIN operators USING (operator_id)
  WHERE c.start_ns <= (SELECT time_ns FROM memory_moment WHERE position = 0) ORDER BY c.start_ns DESC LIMIT 1),
-- A launch may have kept the shape of an earlier one, so it must be this tensor's size.
sized AS (SELECT min(shape[1]) AS "leading" FROM filled WHERE largest_bytes / list_product(shape) / item_bytes BETWEEN 1 AND 1.1)
SELECT capacity_bytes, printf('%.2f', floor(100 * nullif(largest_batch, 0)) / 100) AS times, "leading", floor("leading" * largest_batch) AS size
FROM memory_prediction, sized
WHERE change = 'none' AND capacity_bytes IS NOT NULL
-- note: The step was cut short by the failure, and may need more later on. So these peaks are the least, and the batches the most.
SELECT 1 FROM memory_prediction WHERE change = 'none' AND EXISTS (FROM memory_failures)
-- note: Memory grows with each step here, and none of these changes stops that: see `warpline report advice`.
SELECT 1 FROM leak_findings WHERE EXISTS (FROM memory_prediction)
-- if empty: Predictions need PyTorch's tensors, and the trace has none. `warpline --memory` follows those on the CPU too.
