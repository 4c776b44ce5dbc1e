-- The launches whose counters count, each with its kernel and shape, and with what the trace has of that shape.
WITH latest AS (
  SELECT *, [grid_x, grid_y, grid_z, block_x, block_y, block_z] AS shape FROM kernel_profiles
  QUALIFY added_ms IS NOT DISTINCT FROM max(added_ms) OVER (PARTITION BY name, shape)),
ran AS (
  SELECT name, [grid_x, grid_y, grid_z, block_x, block_y, block_z] AS shape, count(*) AS launches,
         try_cast(sum(end_ns - start_ns) AS BIGINT) AS total_ns
  FROM gpu_ops WHERE kind = 'kernel' AND end_ns IS NOT NULL AND name IN (SELECT name FROM kernel_profiles) GROUP BY ALL)
SELECT profile_id, min(profile_id) OVER same AS shape_id, name, grid_x, grid_y, grid_z, block_x, block_y, block_z,
       grid_x || 'x' || grid_y || 'x' || grid_z AS grid, block_x || 'x' || block_y || 'x' || block_z AS block,
       count(*) OVER same AS measured, coalesce(launches, if(added_ms IS NULL, measured, 0)) AS launches, total_ns
FROM latest LEFT JOIN ran USING (name, shape) WINDOW same AS (PARTITION BY name, shape)
