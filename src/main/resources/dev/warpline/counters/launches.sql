-- ncu takes the Nth launch of every shape of the chosen kernels, in the order in which they come. This finds an N past
-- the warm-up that the heavy shapes all reach, and how many launches ncu must take until it has them.
WITH launches AS (
  SELECT name, [grid_x, grid_y, grid_z, block_x, block_y, block_z, coalesce(dynamic_shared_bytes, 0)] AS shape, start_ns, end_ns
  FROM gpu_ops WHERE kind = 'kernel' AND name IN ($names)),
shapes AS (
  SELECT name, count(*) AS count, min(start_ns, 5) AS starts, sum(end_ns - start_ns) AS total_ns,
         row_number() OVER (PARTITION BY name ORDER BY total_ns DESC, shape) AS place,
         place = 1 OR (place <= 3 AND total_ns >= 0.1 * sum(total_ns) OVER (PARTITION BY name)) AS is_heavy
  FROM launches GROUP BY name, shape),
chosen AS (SELECT least(5, min(count) // 2 + 1) AS invocation FROM shapes WHERE is_heavy),
taken AS (SELECT invocation, is_heavy, starts[invocation] AS start_ns FROM shapes, chosen WHERE count >= invocation)
SELECT min(invocation) AS invocation, count(*) AS count FROM taken WHERE start_ns <= (SELECT max(start_ns) FROM taken WHERE is_heavy)
