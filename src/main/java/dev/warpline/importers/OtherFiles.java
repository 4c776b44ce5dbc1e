package dev.warpline.importers;

import dev.warpline.system.Problem;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Says what a file is that no reader takes, and how to get one that a reader does. */
final class OtherFiles {
    private static final int LOOKED_AT = 1 << 16;
    private static final String UNPACK = "Unpack it and name the trace inside. Warpline itself unpacks gzip and zip.";

    private record Kind(String start, String what, String fix) {
        boolean matches(String head) {
            return Pattern.compile(start, Pattern.DOTALL).matcher(head).lookingAt();
        }
    }

    private static final List<Kind> CONTAINERS = List.of(
            new Kind(".{257}ustar", "is a tar archive", UNPACK),
            new Kind("PK\\x03\\x04", "is a zip archive", UNPACK),
            new Kind("\\xfd7zXZ", "is packed with xz", UNPACK),
            new Kind("\\x28\\xb5\\x2f\\xfd", "is packed with zstd", UNPACK),
            new Kind("BZh[1-9]1AY", "is packed with bzip2", UNPACK),
            new Kind("7z\\xbc\\xaf", "is a 7-Zip archive", UNPACK),
            new Kind("\\x7fELF", "is a program, not a trace", "To profile it, run `warpline PROGRAM`."));

    private static final List<Kind> OTHERS = List.of(
            new Kind("\\s*+$", "is empty", "Check that the profiler finished; many write their file only at exit."),
            new Kind(
                    "SQLite format 3",
                    "is a SQLite database, but neither nvprof's, rocprofv3's nor an export of Nsight Systems",
                    "For the first rocprof, name the JSON or CSV file beside it."),
            new Kind(
                    "\\s*+<\\?xml.*?<session",
                    "is a Visual Profiler session, which holds settings and no timeline",
                    "Name the file that `nvprof -o` wrote, or export the profile from the Visual Profiler."),
            new Kind(
                    "version https://git-lfs",
                    "is a Git LFS pointer, not the file itself",
                    "Run `git lfs pull` first."),
            new Kind(
                    "(?i)\\s*+<(?:!doctype )?html",
                    "is a web page",
                    "If it was meant to be a download, fetch the raw file instead."),
            new Kind(
                    ".*?(?:Start \\(ns\\)|Total Time \\(ns\\))",
                    "is a table of `nsys stats`, which Warpline does not read",
                    "Name the .nsys-rep or .sqlite file that it was made from."),
            new Kind(
                    ".{0,256}speedscope\\.app/file-format",
                    "is a speedscope profile, which holds stacks and no timeline",
                    "Name the trace that it was made from."),
            new Kind(
                    ".*?==PROF== ",
                    "is from Nsight Compute, but is neither its report nor its CSV",
                    "Run ncu again with `-o NAME`, or with `--csv --page raw`."),
            new Kind(
                    ".*?\"?Start\"?[,;]\"?Duration",
                    "looks like nvprof's GPU trace, but its header lacks the column Name, or is broken across lines"
                            + " or joined to other text",
                    "Record with `--log-file FILE`, which neither the program nor a shell can disturb."),
            new Kind(
                    ".*?(?:Start|End)_Timestamp",
                    "looks like a table of rocprofv3, but is none of kernels, copies, calls or allocations, or lacks a"
                            + " column such as Kernel_Name, Start_Timestamp or End_Timestamp",
                    "Name the run's folder, or the file that ends in kernel_trace.csv."),
            new Kind(
                    ".*?TotalDurationNs",
                    "is rocprof's table of totals, which holds no timeline",
                    "Name the run's folder, or the file that ends in kernel_trace.csv."),
            new Kind(
                    ".*?gpu-id\"?,\"?queue-id",
                    "is rocprof's table of kernels, but lacks KernelName, BeginNs or EndNs",
                    "Record with `rocprof --timestamp on`."),
            new Kind(
                    ".*?(?:gputime,cputime|method,cputime|gpustarttimestamp,)",
                    "looks like the legacy profiler's log, but lacks the column method or gputime",
                    "Use the log as the driver wrote it."),
            new Kind(
                    ".*?Time\\(%\\)",
                    "is nvprof's summary, which holds totals and no timeline",
                    "Record with `nvprof --print-gpu-trace --csv`, or with `nvprof -o FILE`."),
            new Kind(
                    ".*?(?:Profiling result:|NVPROF is profiling)",
                    "is nvprof's output, but holds no GPU trace in CSV",
                    "Record with `nvprof --print-gpu-trace --csv`, or with `nvprof -o FILE`."),
            new Kind(
                    "(?:\\r\\n|\\xff\\xfe[\\r\\n]\\x00).{0,64}[\\x01-\\x08\\x12]",
                    "looks like protobuf that was copied as text, which changes its bytes",
                    "Copy the file again, in binary mode."),
            new Kind(
                    "\\x0a.{0,16}[\\x00-\\x08]",
                    "looks like protobuf, but begins as neither an XPlane profile nor a Perfetto trace",
                    "Name the .xplane.pb or .pftrace file, and check that it was copied whole."),
            new Kind(
                    ".{0,256}(?:'traceEvents'|\\\\\"traceEvents\\\\\")",
                    "is a trace that was printed as a Python value or quoted as one string, and so is not JSON",
                    "Write it with `json.dump(trace, file)`, from the dictionary."),
            new Kind(
                    "\\s*+[\\[{]",
                    "looks like JSON, but has no trace events: no \"traceEvents\", and no object with \"ph\"",
                    "Check that it is the profiler's trace, and that it is not cut short."));

    private OtherFiles() {}

    static boolean isContainer(Source source) throws IOException {
        String head = source.head();
        return CONTAINERS.stream().anyMatch(kind -> kind.matches(head));
    }

    static Problem explain(Source source) throws IOException {
        String text = source.textHead()
                .substring(0, Math.min(LOOKED_AT, source.textHead().length()));
        if (source.gzipCut()) {
            return new Problem(
                    source.name() + " is cut short: its gzip data ends before any trace begins.",
                    "Copy the file again.");
        }
        for (Kind kind : isContainer(source) ? CONTAINERS : OTHERS) {
            if (kind.matches(source.head()) || kind.matches(text)) {
                return new Problem(source.name() + " " + kind.what + ".", kind.fix);
            }
        }
        return new Problem(
                source.name() + " is not a trace that Warpline knows.",
                "It reads PyTorch, TensorFlow, JAX, ONNX Runtime, Proton, rocprof and Chrome JSON, XPlane and Perfetto protobuf,"
                        + " nvprof's and Nsight Systems' SQLite, rocpd,"
                        + " nvprof's and rocprof's CSV, PyTorch's memory snapshots, and the legacy profiler's log.");
    }
}
