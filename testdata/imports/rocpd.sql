CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, guid, string);
CREATE TABLE rocpd_info_process (guid, pid, hostname, command, start, end, environment);
CREATE TABLE rocpd_info_agent (id INTEGER PRIMARY KEY, guid, logical_index, product_name, extdata);
CREATE TABLE rocpd_event (id INTEGER PRIMARY KEY, guid, category_id, stack_id, correlation_id, extdata);
CREATE TABLE rocpd_region (id INTEGER PRIMARY KEY, guid, tid, start, end, name_id, event_id);
CREATE TABLE rocpd_kernel_dispatch (id INTEGER PRIMARY KEY, guid, tid, start, end, name_id, event_id, agent_id, queue_id, stream_id, items, group_items);
CREATE TABLE rocpd_memory_copy (id INTEGER PRIMARY KEY, guid, tid, start, end, name_id, event_id, src_agent_id, dst_agent_id, stream_id, size);
CREATE TABLE memory_allocations (guid, start, end, type, level, agent_log_index, address, size);
CREATE TABLE samples (guid, category, name, tid, timestamp, extdata);
CREATE VIEW processes AS SELECT guid, pid, hostname, command, start, end FROM rocpd_info_process;
CREATE VIEW regions AS
  SELECT r.guid, c.string AS category, n.string AS name, tid, start, end, stack_id, correlation_id AS corr_id, extdata
  FROM rocpd_region r JOIN rocpd_event e ON (e.id, e.guid) = (event_id, r.guid)
  JOIN rocpd_string c ON (c.id, c.guid) = (category_id, r.guid) JOIN rocpd_string n ON (n.id, n.guid) = (name_id, r.guid);
CREATE VIEW kernels AS
  SELECT k.guid, n.string AS name, tid, start, end, stack_id, correlation_id AS corr_id, logical_index AS agent_log_index, queue_id, stream_id,
         items AS grid_x, 1 AS grid_y, 1 AS grid_z, group_items AS workgroup_x, 1 AS workgroup_y, 1 AS workgroup_z,
         512 AS lds_size, 0 AS scratch_size, 12 AS vgpr_count
  FROM rocpd_kernel_dispatch k JOIN rocpd_event e ON (e.id, e.guid) = (event_id, k.guid)
  JOIN rocpd_string n ON (n.id, n.guid) = (name_id, k.guid) JOIN rocpd_info_agent a ON (a.id, a.guid) = (agent_id, k.guid);
CREATE VIEW memory_copies AS
  SELECT m.guid, n.string AS name, tid, start, end, stack_id, stream_id, size, src_agent_id AS src_agent_log_index, dst_agent_id AS dst_agent_log_index
  FROM rocpd_memory_copy m JOIN rocpd_event e ON (e.id, e.guid) = (event_id, m.guid) JOIN rocpd_string n ON (n.id, n.guid) = (name_id, m.guid);
INSERT INTO rocpd_string VALUES (1, 'g', 'HIP_RUNTIME_API_EXT'), (2, 'g', 'HSA_CORE_API'), (3, 'g', 'MARKER_CORE_RANGE_API'),
  (4, 'g', 'hipMemcpy'), (5, 'g', 'hipLaunchKernel'), (6, 'g', 'hsa_signal_store_screlease'), (7, 'g', 'roctxThreadRangeA'),
  (8, 'g', 'MEMORY_COPY_HOST_TO_DEVICE'), (9, 'g', 'scale(float*, int)');
INSERT INTO rocpd_info_process VALUES ('g', 70, 'node', './heat 2', 1000, 9000, '{"TOKEN": "private"}');
INSERT INTO rocpd_info_agent VALUES (0, 'g', 0, 'EPYC', '{"simd_count": 0}'), (1, 'g', 1, 'AMD Instinct MI300X', '{"simd_count": 1216, "cu_count": 304}');
INSERT INTO rocpd_event VALUES (1, 'g', 1, 2, 0, '{}'), (2, 'g', 1, 4, 0, '{}'), (3, 'g', 2, 5, 0, '{}'),
  (4, 'g', 3, 3, 0, '{"message": "inner"}'), (5, 'g', 3, 1, 0, '{"message": "outer"}'), (6, 'g', NULL, 5, 0, '{}'), (7, 'g', NULL, 2, 0, '{}');
INSERT INTO rocpd_region VALUES (1, 'g', 70, 2000, 2900, 4, 1), (2, 'g', 70, 3100, 3400, 5, 2), (3, 'g', 70, 3200, 3300, 6, 3),
  (4, 'g', 70, 3000, 3500, 7, 4), (5, 'g', 70, 1900, 7000, 7, 5);
INSERT INTO rocpd_kernel_dispatch VALUES (1, 'g', 70, 3600, 6485, 9, 6, 1, 2, 3, 1024, 256);
INSERT INTO rocpd_memory_copy VALUES (1, 'g', 70, 2100, 2800, 8, 7, 0, 1, 3, 4096);
INSERT INTO memory_allocations VALUES ('g', 8000, 8100, 'FREE', 'REAL', NULL, 4096, 0), ('g', 1500, 1600, 'ALLOC', 'REAL', 1, 4096, 8192);
INSERT INTO samples VALUES ('g', 'MARKER_CORE_RANGE_API', 'MARKER_CORE_RANGE_API', 70, 7500, '{"message": "done"}');
