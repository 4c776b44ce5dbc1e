-- What is wrong inside each kernel, and the share of its time that would be left without that.
--
-- A fault makes some units do needless work. Without it the kernel is as slow as its busiest unit then, which good code
-- keeps at about 85% of its peak. It gains no more than the needless share of the work, `needed` being the rest.
WITH kernels AS (
  SELECT *, greatest(compute_percent, l1_percent, l2_percent, dram_percent) AS busiest, grid_x::DOUBLE * grid_y * grid_z AS blocks,
         -- DRAM has to move the bytes that the threads use, but no more than it did.
         dram_percent * least(1, 32 * ideal_sectors / nullif(dram_bytes, 0)) AS needed_dram_percent,
         1 - coalesce(memory_stalls, 1) AS not_memory,
         bound = 'latency' AND dependency_stalls >= 0.4 AS is_chained
  FROM kernel_counters WHERE bound IS NOT NULL),
symptoms AS (
  SELECT shape_id, 'uncoalesced' AS fault, 'derived__memory_l2_theoretical_sectors_global_excessive' AS metric, ideal_sectors / sectors AS needed,
         greatest(compute_percent, needed * l1_percent, needed * l2_percent, needed_dram_percent) AS busiest_after, not_memory AS untouched,
         printf('its loads and stores move %.1f times the sectors that they need', 1 / needed) AS evidence
  FROM kernels WHERE ideal_sectors > 0 AND sectors > 1.25 * ideal_sectors
  UNION ALL
  SELECT shape_id, 'bank-conflicts', 'derived__memory_l1_wavefronts_shared_excessive', ideal_wavefronts / wavefronts AS needed,
         greatest(compute_percent, needed * l1_percent, l2_percent, dram_percent), not_memory,
         printf('shared memory takes %.1f times the passes that it needs', 1 / needed)
  FROM kernels WHERE ideal_wavefronts > 0 AND wavefronts > 1.25 * ideal_wavefronts
  UNION ALL
  SELECT shape_id, 'divergence', 'smsp__branch_targets_threads_divergent', active_threads / 32 AS needed,
         greatest(needed * compute_percent, l1_percent, l2_percent, dram_percent), memory_stalls,
         printf('%.1f of a warp''s 32 threads are active on average', active_threads)
  FROM kernels WHERE active_threads < 24
  UNION ALL
  SELECT shape_id, 'spills', 'memory_l2_theoretical_sectors_local', sectors / (sectors + local_sectors) AS needed,
         greatest(compute_percent, needed * l1_percent, needed * l2_percent, needed_dram_percent), not_memory,
         printf('%.0f%% of its memory traffic is to local memory', 100 * (1 - needed))
  FROM kernels WHERE local_sectors > 0.25 * sectors
  UNION ALL
  SELECT shape_id, 'dependent-chain', 'smsp__pcsamp_warps_issue_stalled_wait', 1 - dependency_stalls, busiest, 0,
         printf('%.0f%% of the time, a warp waits for the result of the instruction before', 100 * dependency_stalls)
  FROM kernels WHERE is_chained
  UNION ALL
  SELECT shape_id, 'low-occupancy', NULL, theoretical_percent / 100, busiest, 0,
         printf('%s let%s only %.0f%% of the warps be resident', limiter, if(ends_with(limiter, 's'), '', 's'), theoretical_percent)
  FROM kernels WHERE bound = 'latency' AND theoretical_percent <= 50 AND waves > 1
  UNION ALL
  SELECT shape_id, 'small-grid', NULL, blocks / multiprocessors, busiest, 0,
         printf('it has %.0f blocks for %.0f multiprocessors', blocks, multiprocessors)
  FROM kernels WHERE blocks < 0.8 * multiprocessors
  UNION ALL
  -- In a kernel of a few microseconds, multiprocessors idle while it starts.
  SELECT shape_id, 'partial-wave', NULL, greatest(active_share, waves / ceil(waves)), busiest, 0,
         printf('its blocks come in %.2f waves, and multiprocessors are idle for %.0f%% of its time', waves, 100 * (1 - active_share))
  FROM kernels WHERE waves > 1 AND active_share < 0.85 AND measured_ns > 20000),
priced AS (
  SELECT symptoms.*, greatest(needed, untouched, busiest_after / greatest(85, busiest)) AS share_left FROM symptoms JOIN kernels USING (shape_id)
  -- Needless work on one unit costs nothing while another is the limit.
  WHERE bound = 'latency' OR busiest_after < busiest OR fault IN ('small-grid', 'partial-wave')),
-- A spill has no line of its own, and the compiler gives it any that is near, so there the busiest such line counts.
worst_lines AS (
  SELECT shape_id, metric, file, line, source
  FROM (SELECT *, text AS source, max(value) FILTER (metric = 'inst_executed') OVER (PARTITION BY profile_id, file, line) AS instructions
        FROM kernel_lines JOIN profiled_shapes USING (profile_id))
  QUALIFY row_number() OVER (PARTITION BY shape_id, metric ORDER BY if(ends_with(metric, '_local'), instructions, value) DESC, file, line) = 1)
SELECT shape_id, fault, evidence, share_left, file, line, source,
       string_agg(fault, ' ' ORDER BY share_left, fault) OVER (PARTITION BY shape_id) AS faults
FROM priced LEFT JOIN worst_lines USING (shape_id, metric) WHERE share_left <= 0.9
