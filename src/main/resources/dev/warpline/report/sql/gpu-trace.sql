-- question: What did the devices do, in order?
-- place: 240
-- if empty: The trace has no GPU work. If the program uses a GPU, `warpline doctor` says why none was seen.
-- column: start_ns TIME Start
-- column: duration_ns DURATION Duration
-- data: process ID
-- data: pid ID
-- optional: device ID Device
-- column: stream ID Stream
-- data: kind TEXT
-- shown: grid ID Grid
-- sorted by: grid_size
-- shown: block ID Block
-- sorted by: block_size
-- data: grid_x COUNT
-- data: grid_y COUNT
-- data: grid_z COUNT
-- data: block_x COUNT
-- data: block_y COUNT
-- data: block_z COUNT
-- optional: registers COUNT Registers
-- optional: shared_bytes BYTES Shared
-- optional: bytes BYTES Size
-- data: direction TEXT
-- data: src_memory TEXT
-- data: dst_memory TEXT
-- data: op_id ID
-- data: call_id ID
-- column: name KERNEL Name
-- hidden: grid_size COUNT
-- hidden: block_size COUNT
SELECT o.start_ns - $origin AS start_ns, o.end_ns - o.start_ns AS duration_ns, process, pid, device, stream, kind,
       grid_x || '×' || grid_y || '×' || grid_z AS grid, block_x || '×' || block_y || '×' || block_z AS block,
       grid_x::DOUBLE * grid_y * grid_z AS grid_size, block_x::DOUBLE * block_y * block_z AS block_size,
       grid_x, grid_y, grid_z, block_x, block_y, block_z, registers,
       static_shared_bytes + coalesce(dynamic_shared_bytes, 0) AS shared_bytes, bytes, direction, src_memory, dst_memory,
       op_id, call_id, name
FROM gpu_ops o LEFT JOIN processes USING (process) ORDER BY o.start_ns NULLS LAST, op_id
