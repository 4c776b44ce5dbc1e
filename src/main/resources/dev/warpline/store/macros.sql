-- What lies between two fractions of a whole number, so that adjacent portions add up exactly. NULLs take all.
CREATE MACRO portion(amount, low, high) AS
  if(low IS NULL, amount, floor(amount * high)::BIGINT - floor(amount * low)::BIGINT)::BIGINT;

-- These two take sums of the columns of operator_costs. Work has a roof if most of its time has one.
CREATE MACRO share_of_roof(roof_ns, compute_ns, memory_ns, gpu_ns) AS
  CASE WHEN 2 * (compute_ns + memory_ns) > gpu_ns THEN 1e2 * nullif(roof_ns, 0) / (compute_ns + memory_ns) END;

-- Far below both limits, neither is what holds the work back.
CREATE MACRO bound_by(percent, compute_ns, memory_ns) AS
  CASE WHEN percent < 10 THEN 'latency' WHEN percent >= 10 THEN if(compute_ns > memory_ns, 'compute', 'memory') END;

-- As in train.py:12.
CREATE MACRO line_label(file, line) AS parse_filename(file, 'both_slash') || ':' || line;
