package dev.warpline.importers;

import dev.warpline.system.Protobuf;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.DeflaterOutputStream;

/** Writes Perfetto traces, after the schema and the source of each producer. */
final class Packets {
    private final Protobuf trace = new Protobuf();

    /** A message from field numbers and values in turn. */
    static Protobuf fields(Object... fields) {
        Protobuf message = new Protobuf();
        for (int i = 0; i < fields.length; i += 2) {
            int field = (Integer) fields[i];
            switch (fields[i + 1]) {
                case String text -> message.text(field, text);
                case Protobuf inner -> message.message(field, inner);
                case Double real -> message.fixed64(field, Double.doubleToLongBits(real));
                case Object number -> message.number(field, ((Number) number).longValue());
            }
        }
        return message;
    }

    /** As ROCm 7 writes it: two processes with the same correlation ids, and copies that overlap on one track. */
    static byte[] rocprofv3() {
        Packets file = new Packets();
        for (int pid : new int[] {10, 20}) {
            int threads = pid + 1;
            int stream = pid + 2;
            file.add(60, fields(1, threads, 5, pid, 2, "THREAD 1 (" + threads + ")"));
            file.add(60, fields(1, stream, 5, pid, 2, "STREAM [3]"));
            file.rocm(threads, "hip_api", "hipLaunchKernel", 100, 150, "corr_id", 1);
            file.rocm(
                    stream,
                    "kernel_dispatch",
                    "blur" + pid + " [clone .kd]",
                    200,
                    200 + pid,
                    "corr_id",
                    1,
                    "agent",
                    "Agent-2",
                    "queue",
                    1,
                    "stream_id",
                    3,
                    "workgroup_size",
                    "64 (x=8, y=8, z=1)",
                    "grid_size",
                    "512 (x=32, y=16, z=1)");
            file.add(60, fields(1, pid, 3, fields(1, pid, 6, "app")));
        }
        file.rocm(
                12,
                "memory_copy",
                "MEMORY_COPY_HOST_TO_DEVICE",
                300,
                400,
                "src_agent",
                "CPU-0",
                "dst_agent",
                "GPU-2",
                "copy_bytes",
                64,
                "stream_ID",
                3);
        file.rocm(
                12,
                "memory_copy",
                "MEMORY_COPY_DEVICE_TO_HOST",
                350,
                420,
                "src_agent",
                2,
                "dst_agent",
                0,
                "copy_bytes",
                8,
                "stream_ID",
                3);
        file.rocm(11, "marker_api", "solve", 90, 500);
        return file.toArray();
    }

    /** All begins come before all ends, and a Python function straddles the start of the step. */
    static byte[] pyTorch() {
        Packets file = new Packets();
        file.add(60, fields(1, 1, 3, fields(1, 40, 6, "python")));
        file.add(60, fields(1, 2, 5, 1, 4, fields(1, 40, 2, 41, 5, "main")));
        file.add(60, fields(1, 3, 3, fields(1, 0, 6, "GPU 0")));
        file.add(60, fields(1, 4, 5, 3, 4, fields(1, 0, 2, 7, 5, "stream 7")));
        Protobuf interned = fields(
                        24, fields(1, 1, 2, "Kernel"), 24, fields(1, 2, 2, "Memcpy"), 24, fields(1, 4, 2, "Annotation"))
                .message(24, fields(1, 5, 2, "EventRecord"))
                .message(1000, fields(1, 1, 3, "gemm"))
                .message(1001, fields(1, 1, 2, "registers_per_thread"))
                .message(47, fields(1, 1, 3, 1, 2, fields(1, fields(1, 0, 2, "Power (W)"))));
        file.add(13, 1, 12, interned);
        Protobuf dims = fields(10, "Input Dims", 12, fields(12, fields(4, 2), 12, fields(4, 3)), 12, fields());
        file.begin(2, "python_function", "train.py(3): main", 0);
        file.begin(2, "python_function", "profiler.py(9): step", 10);
        file.begin(2, "user_annotation", "ProfilerStep#1", 20);
        file.add(8, 100, 11, event(2, "cpu_op", "aten::mm").message(4, dims));
        for (int end : new int[] {1000, 30, 900, 200}) {
            file.end(2, end);
        }
        file.begin(2, "cuda_runtime", "cudaLaunchKernel", 110, "correlation", 5);
        file.begin(2, "cuda_runtime", "cudaStreamSynchronize", 210, "correlation", 6);
        file.end(2, 150).end(2, 800);
        file.begin(
                4, "", "Stream Sync", 220, "stream", 7, "correlation", 6, "device", 1, "cuda_sync_kind", "Stream Sync");
        file.end(4, 790);
        Protobuf launch = fields(1, fields(1, 4, 2, 2, 3, 1), 2, fields(1, 64, 2, 1, 3, 1), 3, fields(1, 1, 4, 32));
        file.add(
                8,
                300,
                13,
                2,
                53,
                stage(1, 250).number(19, 1).message(21, launch).message(6, fields(1, "correlation", 2, "5")));
        file.add(8, 600, 13, 2, 53, stage(2, 40).message(6, fields(1, "bytes", 2, "16")));
        file.add(8, 299, 13, 2, 53, stage(4, 400));
        file.add(8, 560, 13, 2, 53, stage(5, 0));
        return file.add(8, 500, 52, fields(4, 1, 2, fields(1, 0, 3, 71.5))).toArray();
    }

    /** A trace of one packet that holds the given trace. */
    static byte[] deflated(byte[] trace) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(packed)) {
            out.write(trace);
        }
        return new Protobuf()
                .message(1, new Protobuf().bytes(50, packed.toByteArray()))
                .toArray();
    }

    /** @param args names and values in turn */
    static Protobuf event(long track, String category, String name, Object... args) {
        Protobuf event = fields(9, 1, 11, track, 22, category, 23, name);
        for (int i = 0; i < args.length; i += 2) {
            event.message(4, fields(10, args[i], args[i + 1] instanceof String ? 6 : 4, args[i + 1]));
        }
        return event;
    }

    /** On sequence 1, unless the fields say otherwise. */
    Packets add(Object... fields) {
        Protobuf packet = fields(fields);
        boolean hasSequence = false;
        for (int i = 0; i < fields.length; i += 2) {
            hasSequence |= fields[i].equals(10);
        }
        trace.message(1, hasSequence ? packet : packet.number(10, 1));
        return this;
    }

    Packets begin(long track, String category, String name, long timeNs, Object... args) {
        return add(8, timeNs, 11, event(track, category, name, args));
    }

    Packets end(long track, long timeNs) {
        return add(8, timeNs, 11, fields(9, 2, 11, track));
    }

    byte[] toArray() {
        return trace.toArray();
    }

    private void rocm(long track, String category, String name, long start, long end, Object... args) {
        Protobuf event = event(track, category, name, args).message(4, fields(10, "end_ns", 3, end));
        add(8, start, 11, event.message(4, fields(10, "delta_ns", 3, end - start)));
        end(track, end);
    }

    private static Protobuf stage(int kind, long durationNs) {
        return fields(2, durationNs, 11, 1, 13, 100, 14, kind, 6, fields(1, "stream id", 2, "7"));
    }
}
