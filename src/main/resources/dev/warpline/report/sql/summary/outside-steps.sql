-- Start-up's work, and the lines that keep the host from the GPU, outside the steady steps.
SELECT label, total_ns - sum(greatest(0, least(span[2], end_ns) - greatest(span[1], steady_from_ns)))::BIGINT AS total_ns
FROM (SELECT *, unnest(spans) AS span FROM start_up_work) w, phases GROUP BY label, exit_status, detail, kind, w.total_ns
UNION ALL
SELECT line_label(file, line), sum(total_ns)::BIGINT FROM wall_time w
WHERE gpu IS NULL AND idle AND cause <> 'compile' AND line IS NOT NULL
      AND NOT EXISTS (FROM mean_step m WHERE m.file = w.file AND m.line = w.line)
GROUP BY file, line ORDER BY total_ns DESC, label LIMIT 3
