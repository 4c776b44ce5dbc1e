WITH faults AS (
  SELECT shape_id, faults,
         string_agg(concat(upper(fault[1]), replace(fault[2:], '-', ' '), ' at ' || line_label(file, line), ': ', evidence,
                           printf(', which costs about %.0f%% of its time.', 100 * (1 - share_left))), ' ' ORDER BY share_left, fault) AS said
  FROM kernel_faults GROUP BY shape_id, faults)
SELECT *, if(count(*) OVER (PARTITION BY name) > 1, grid, NULL) AS shown_grid, grid_x::DOUBLE * grid_y * grid_z AS grid_size,
       concat_ws(' ',
         CASE bound
           WHEN 'compute' THEN printf('Bound by compute, at %.0f%% of the peak', sm_percent)
                               || CASE WHEN fp64_percent > 0.9 * sm_percent THEN ' of double precision.'
                                       WHEN tensor_percent >= 1 THEN printf(', with tensor cores at %.0f%%.', tensor_percent)
                                       WHEN tensor_percent < 1 THEN ', without tensor cores.' ELSE '.' END
           WHEN 'memory' THEN printf('Bound by memory, at %.0f%% of the peak of %s.', memory_percent,
                                     CASE WHEN dram_percent >= 0.95 * memory_percent THEN 'DRAM' WHEN l1_percent > l2_percent THEN 'the L1 cache and shared memory'
                                          WHEN l2_percent >= l1_percent THEN 'the L2 cache' ELSE 'its busiest part' END)
           WHEN 'latency' THEN printf('Bound by latency: no unit is above %.0f%% of its peak.', greatest(sm_percent, memory_percent))
           ELSE 'The counters that tell its bound were not read.' END,
         if(bound = 'latency' AND said IS NULL, printf('The main stall (%.0f%%): %s.', stall_percent, stall_reason), NULL), said) AS verdict
FROM kernel_counters LEFT JOIN faults USING (shape_id) ORDER BY total_ns DESC NULLS LAST, name, grid, block
