-- The worst fault of each kernel and shape, since the savings of several overlap, as a share of all that kernel's time.
WITH worst AS (
  SELECT *, total_ns * (1 - share_left) AS shape_ns,
         line IS NULL AND regexp_matches(name, 'at::|cutlass|cublas|cudnn|nvjet|xmma|cub::|thrust::|^(cupy|triton|volta|turing|ampere)_') AS is_library
  FROM kernel_faults JOIN kernel_counters USING (shape_id)
  -- The rule on small grids needs no counters. Of a library's kernel, the user can change only the layout of its input.
  WHERE fault <> 'small-grid' AND total_ns > 0 AND (fault = 'uncoalesced' OR NOT is_library)
  QUALIFY row_number() OVER (PARTITION BY shape_id ORDER BY share_left, fault) = 1),
whole AS (SELECT name, sum(total_ns) AS kernel_ns FROM op_kinds WHERE kind = 'kernel' GROUP BY name)
SELECT name, replace(fault, '-', '_') AS kind, sum(shape_ns) OVER (PARTITION BY name, fault) / kernel_ns AS gain,
       is_library, file, line, source, evidence, limiter
FROM worst JOIN whole USING (name)
QUALIFY row_number() OVER (PARTITION BY name, fault ORDER BY shape_ns DESC, shape_id) = 1 ORDER BY gain * kernel_ns DESC, name, fault
