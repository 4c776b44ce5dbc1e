-- What held the host up in the period, in one row. A launch that is slow waits for room in the GPU's queue.
FROM (SELECT sum(if(waits, ns, greatest(0, ns - 15000))) FILTER (waits OR regexp_matches(name, 'Launch|Memcpy|Memset')) AS waits_ns,
             count(*) AS calls, approx_quantile(ns, 0.5) FILTER (name LIKE '%Launch%') AS launch_ns, mode(process) AS process,
             arg_max(name, ns) FILTER (NOT waits AND NOT regexp_matches(name, '(?i)launch|memcpy|alloc|free|enqueue')) AS longest_call
      FROM (SELECT *, end_ns - start_ns AS ns FROM calls WHERE start_ns >= $from AND start_ns < $to AND end_ns >= start_ns)),
     -- A collection during an import or a compilation is a part of that.
     (SELECT sum(ns) FILTER (source = 'gc' AND NOT coalesce(r.start_ns < until_ns, false)) AS gc_ns,
             sum(ns) FILTER (name = 'NVRTC') AS nvrtc_ns,
             sum(ns) FILTER (domain = 'jit' AND end_ns > (SELECT min(time_ns) FROM compile_causes WHERE kind = 'recompile')) AS recompiling_ns
      FROM (SELECT *, end_ns - start_ns AS ns FROM ranges WHERE source IN ('gc', 'compile') AND start_ns >= $from AND end_ns <= $to) r
      ASOF LEFT JOIN starting_up USING (process, start_ns))
