-- optional: place TEXT Layer or line
-- column: gpu_ns DURATION GPU
-- column: operator TEXT Heaviest operator and its shapes
-- optional: of_roof TEXT Of its roof
-- Layers of one type are one row or, where the type has several uses, those in the same place of like parents.
-- Outside all layers, each operator of a line is a row.
kinds AS (
  SELECT DISTINCT ON (l.name) l.name AS layer, regexp_extract(l.name, '[^./]*$') AS own,
         CASE WHEN p.type IS NULL OR NOT regexp_matches(own, '^[A-Za-z_]') OR count(DISTINCT own) OVER (PARTITION BY l.type) = 1
              THEN coalesce(l.type, own) ELSE p.type || '.' || own END AS kind
  FROM layers l LEFT JOIN layers p ON p.name = l.parent AND p.process IS NOT DISTINCT FROM l.process ORDER BY l.name, kind),
summed AS (
  SELECT coalesce(k.kind, layer, line_label(file, line)) AS place, operator,
         arg_max(label, (gpu_ns, label)) AS label, arg_max(estimated, (gpu_ns, label)) AS estimated, arg_max(peak, (gpu_ns, peak)) AS peak,
         if(layer IS NULL, operator, NULL) AS alone, sum(COLUMNS('^(gpu|roof|compute|memory)_ns$'))
  FROM costs LEFT JOIN kinds k USING (layer) LEFT JOIN stack_lines USING (stack_id) GROUP BY place, operator, alone),
worded AS (
  SELECT *, concat_ws('  ', regexp_replace(regexp_replace(operator, '^aten::', ''), '^(.{27})..+', '\1…'), if(estimated, '≈ ', '') || label) AS words,
         round(share_of_roof(roof_ns, compute_ns, memory_ns, gpu_ns))::BIGINT || '% of ' || if(compute_ns > memory_ns, peak, 'memory') AS share
  FROM summed)
SELECT place, round(sum(gpu_ns))::BIGINT AS gpu_ns, arg_max(words, (worded.gpu_ns, words)) AS operator,
       arg_max_null(share, (worded.gpu_ns, words)) AS of_roof
FROM worded GROUP BY place, alone ORDER BY 2 DESC, 1, 3
