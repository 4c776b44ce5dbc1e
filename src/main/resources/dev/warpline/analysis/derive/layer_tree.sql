-- The models in a trace, as the table of layers has them. A layer with no position there, as in an imported trace, stands
-- under the one that first called it. Processes add up by name. Last comes what lies outside, by the user's line.
WITH RECURSIVE candidates AS (
  SELECT 0 AS section, min(position) AS rank, false AS outside, name, any_value(parent) AS parent, any_value(type) AS type,
         any_value(file) AS file, any_value(line) AS line, max(parameters) AS parameters, max(parameter_bytes) AS parameter_bytes,
         arg_max(output_shape, output_bytes) AS output_shape, max(output_bytes) AS output_bytes
  FROM layers WHERE name IS NOT NULL AND position IS NOT NULL GROUP BY name
  UNION ALL BY NAME
  SELECT 1 AS section, first_ns AS rank, depth AS level, false AS outside, layer AS name, caller AS parent, types.type
  FROM range_paths LEFT JOIN (SELECT name AS layer, min(type) AS type FROM layers GROUP BY name) types USING (layer)
  WHERE source = 'layer' AND layer = range_paths.name AND runs > 0
  UNION ALL BY NAME
  SELECT 2 AS section, true AS outside, '[outside layers]' AS name
  UNION ALL BY NAME
  SELECT 3 AS section, -coalesce(sum(gpu_ns), 0)::BIGINT AS rank, true AS outside, name, '[outside layers]' AS parent, source AS type, file, line
  FROM layer_costs WHERE outside AND name IS NOT NULL GROUP BY name, source, file, line),
nodes AS MATERIALIZED (
  SELECT *, row_number() OVER (ORDER BY section, rank, level, name) AS id
  FROM (SELECT DISTINCT ON (outside, name) * FROM candidates ORDER BY section, rank, level, parent)),
-- Only an earlier layer can be a parent, so there is no cycle.
links AS MATERIALIZED (
  SELECT n.id, p.id AS parent_id, p.name AS parent
  FROM nodes n LEFT JOIN nodes p ON p.name = n.parent AND p.outside = n.outside AND p.id < n.id),
tree(id, parent, lineage) AS (
  SELECT id, parent, [id] FROM links WHERE parent_id IS NULL
  UNION ALL
  SELECT l.id, l.parent, list_append(lineage, l.id) FROM links l JOIN tree t ON t.id = l.parent_id)
SELECT row_number() OVER (ORDER BY lineage) AS position, len(lineage) - 1 AS depth, tree.*,
       nodes.* EXCLUDE (id, parent, section, rank, level)
FROM tree JOIN nodes USING (id)
