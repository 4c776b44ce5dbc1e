-- The counters of each kernel and shape, as the mean of its measured launches. Percentages are of the hardware's peak.
WITH means AS (SELECT shape_id, metric, avg(value) AS value FROM kernel_metrics JOIN profiled_shapes USING (profile_id) WHERE metric IS NOT NULL GROUP BY ALL),
gathered AS (
  SELECT shape_id, map(list(metric), list(value)) AS m,
         max(value) FILTER (regexp_matches(metric, '^sm__(pipe_\w+_cycles_active|inst_executed_pipe_(xu|fp16))\.avg\.pct_of_peak_sustained_elapsed$')) AS pipe_percent,
         max(value) FILTER (metric = 'sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed') AS fp64_percent,
         sum(value) FILTER (regexp_matches(metric, '^sm__ops_path_tensor_src_(fp8|fp16|fp64|(bf16|tf32)_dst_fp32)\.sum$')) AS tensor_flops,
         sum(value * if(contains(metric, 'fma'), 2, 1)) FILTER (regexp_matches(metric, '^smsp__sass_thread_inst_executed_op_[fd](add|mul|fma)_pred_on\.sum$')) AS plain_flops,
         -- As ncu's own roofline section has them.
         sum(value * if(contains(metric, 'fma'), 2, 1)) FILTER (regexp_matches(metric, '^smsp__sass_thread_inst_executed_op_[fd](add|mul|fma)_pred_on\.sum\.per_cycle_elapsed$')) AS cycle_flops
  FROM means GROUP BY shape_id),
stalls AS (
  SELECT shape_id, arg_max(reason, [samples::DOUBLE, hash(stall)]) AS stall_reason, 1e2 * max(samples) / sum(samples) AS stall_percent,
         sum(if(family IN ('memory', 'shared', 'barrier'), samples, 0)) / sum(samples) AS memory_stalls,
         sum(if(family = 'dependency', samples, 0)) / sum(samples) AS dependency_stalls
  FROM (SELECT shape_id, stall, family, reason, sum(samples) AS samples FROM kernel_stalls GROUP BY ALL) GROUP BY shape_id),
named AS (
  SELECT shape_id, fp64_percent, m['gpu__time_duration.sum'] AS measured_ns,
         m['sm__throughput.avg.pct_of_peak_sustained_elapsed'] AS sm_percent,
         m['gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed'] AS memory_percent,
         coalesce(m['gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed'], m['dram__throughput.avg.pct_of_peak_sustained_elapsed']) AS dram_percent,
         m['sm__cycles_active.avg'] / nullif(m['gpc__cycles_elapsed.max'], 0) AS active_share,
         m['l1tex__throughput.avg.pct_of_peak_sustained_active'] * active_share AS l1_percent,
         m['lts__throughput.avg.pct_of_peak_sustained_elapsed'] AS l2_percent,
         coalesce(m['sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed'], m['sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active']) AS tensor_percent,
         -- sm_percent counts the units that pass loads on too.
         coalesce(greatest(m['smsp__issue_active.avg.pct_of_peak_sustained_active'] * active_share, pipe_percent), sm_percent) AS compute_percent,
         coalesce(m['sm__warps_active.avg.pct_of_peak_sustained_active'], 100 * m['achieved_occupancy']) AS occupancy_percent,
         m['sm__maximum_warps_per_active_cycle_pct'] AS theoretical_percent,
         CASE least(m['launch__occupancy_limit_warps'], m['launch__occupancy_limit_registers'], m['launch__occupancy_limit_shared_mem'], m['launch__occupancy_limit_blocks'])
           WHEN m['launch__occupancy_limit_warps'] THEN 'block size' WHEN m['launch__occupancy_limit_registers'] THEN 'registers'
           WHEN m['launch__occupancy_limit_shared_mem'] THEN 'shared memory' WHEN m['launch__occupancy_limit_blocks'] THEN 'small blocks' END AS limiter,
         m['launch__waves_per_multiprocessor'] AS waves, m['launch__registers_per_thread'] AS registers,
         coalesce(m['launch__sm_count'], m['device__attribute_multiprocessor_count']) AS multiprocessors,
         m['memory_l2_theoretical_sectors_global'] AS sectors, m['memory_l2_theoretical_sectors_global_ideal'] AS ideal_sectors,
         m['memory_l2_theoretical_sectors_local'] AS local_sectors,
         m['memory_l1_wavefronts_shared'] AS wavefronts, m['memory_l1_wavefronts_shared_ideal'] AS ideal_wavefronts,
         coalesce(m['thread_inst_executed'] / nullif(m['inst_executed'], 0), m['smsp__thread_inst_executed_per_inst_executed.ratio']) AS active_threads,
         coalesce(m['dram__bytes.sum'], m['dram__bytes_read.sum'] + m['dram__bytes_write.sum'], m['dram__bytes.sum.per_second'] * measured_ns / 1e9,
                  m['dram_read_bytes'] + m['dram_write_bytes']) AS dram_bytes,
         coalesce(coalesce(plain_flops, cycle_flops * m['gpc__cycles_elapsed.max']) + coalesce(tensor_flops, if(tensor_percent = 0, 0, NULL)),
                  m['flop_count_sp'] + coalesce(m['flop_count_dp'], 0)) AS flops
  FROM gathered)
SELECT *, CASE WHEN sm_percent IS NULL OR memory_percent IS NULL THEN NULL
               -- Below this, Nsight Compute too says that neither limit is what holds a kernel back.
               WHEN greatest(sm_percent, memory_percent) < 60 THEN 'latency'
               WHEN sm_percent > memory_percent THEN 'compute' ELSE 'memory' END AS bound
FROM (SELECT * EXCLUDE (profile_id) FROM profiled_shapes WHERE profile_id = shape_id) JOIN named USING (shape_id) LEFT JOIN stalls USING (shape_id)
