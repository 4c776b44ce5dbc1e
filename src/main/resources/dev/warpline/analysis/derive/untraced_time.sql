-- When each process's GPU work was not traced. A recording that is under way has yet to store its latest stretch.
SELECT process, start_ns, end_ns FROM tracing_spans WHERE NOT traced AND end_ns > start_ns
UNION ALL
SELECT process, max(end_ns), 9223372036854775807 FROM tracing_spans ANTI JOIN processes USING (process) GROUP BY process
