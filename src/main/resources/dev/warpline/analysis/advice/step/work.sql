-- The GPU's work in the period.
WITH used AS MATERIALIZED (
  SELECT stack_id, coalesce(backward, false) AS backward, kind, name, direction, operator_id, any_value(device) AS device,
         count(*) AS count, count(*) FILTER (starts_operator) AS calls, sum(end_ns - start_ns) AS ns, sum(bytes) AS bytes,
         max(grid_x::DOUBLE * grid_y * grid_z) AS blocks, max(block_x::DOUBLE * block_y * block_z) AS threads,
         max(block_x) AS width,
         bool_or(graph_node IS NOT NULL) AS in_graph, bool_or(shapes_source = 'estimated') AS varies,
         min(start_ns) AS start_ns, arg_min(end_ns, start_ns) AS end_ns
  FROM gpu_ops WHERE start_ns >= $from AND start_ns < $to AND end_ns >= start_ns
  GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY ns DESC LIMIT 10000),
$frames
SELECT u.*, function, inside, operator, c.kind AS operator_kind, label, dtype, peak, roof, calls * (roof_ps / 1e3) AS roof_ns,
       left(shapes, 200) AS shapes
FROM used u LEFT JOIN frames USING (stack_id) LEFT JOIN operators USING (operator_id)
LEFT JOIN operator_counts c ON c.operator_id = u.operator_id AND c.device IS NOT DISTINCT FROM u.device
ORDER BY ns DESC, u.name, u.stack_id
