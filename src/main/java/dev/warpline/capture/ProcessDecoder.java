package dev.warpline.capture;

import dev.warpline.capture.decode.CompilerDecoder;
import dev.warpline.capture.decode.Destination;
import dev.warpline.capture.decode.LayerDecoder;
import dev.warpline.capture.decode.ProcessContext;
import dev.warpline.capture.decode.RangeDecoder;
import dev.warpline.capture.decode.RawRecord;
import dev.warpline.capture.decode.Records.CommandRecord;
import dev.warpline.capture.decode.Records.NoticeRecord;
import dev.warpline.capture.decode.Records.SampleRecord;
import dev.warpline.capture.decode.Records.SettingRecord;
import dev.warpline.capture.decode.Records.ThreadNameRecord;
import dev.warpline.capture.decode.Records.WindowRecord;
import dev.warpline.capture.decode.SampleDecoder;
import dev.warpline.capture.decode.StackDecoder;
import dev.warpline.capture.decode.StartupRules;
import dev.warpline.capture.decode.TracingDecoder;
import dev.warpline.capture.gpu.CollectiveDecoder;
import dev.warpline.capture.gpu.GpuDecoder;
import dev.warpline.capture.gpu.Launch;
import dev.warpline.system.CommandLines;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.RankVariables;
import dev.warpline.trace.Row;
import dev.warpline.trace.ThreadInfo;
import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Turns the records of one process image into rows. All of its state is part of the checkpoint. */
final class ProcessDecoder implements Serializable {
    final CaptureFile.Position position = new CaptureFile.Position();
    final ProcessInfo info = new ProcessInfo();
    final ProcessContext context;

    private final GpuDecoder gpu;
    private final RangeDecoder ranges;
    private final LayerDecoder layers;
    private final CollectiveDecoder collectives;
    private final StackDecoder stacks;
    private final CompilerDecoder compilers;
    private final SampleDecoder samples;
    private final TracingDecoder tracing;
    private final Map<String, String> settings = new TreeMap<>();
    private final Map<Long, String> threadNames = new HashMap<>();
    private final Map<String, String> notices = new LinkedHashMap<>();
    private long lastTime;

    private boolean sharedCupti;

    ProcessDecoder(Destination destination, long process, boolean recordsEverything) {

        info.process = process;
        context = new ProcessContext(destination, process, recordsEverything);
        stacks = new StackDecoder(context);
        compilers = new CompilerDecoder(context, stacks);
        gpu = new GpuDecoder(context, stacks, compilers);
        ranges = new RangeDecoder(context);
        layers = new LayerDecoder(context);
        collectives = new CollectiveDecoder(context);
        samples = new SampleDecoder(context, stacks, compilers);
        tracing = new TracingDecoder(context);
    }

    void accept(RawRecord record) {
        lastTime = record.time();
        switch (record.kind()) {
            case CALL_BEGIN -> beginCall(record);
            case CALL_END -> endCall(record);

            case RANGE_BEGIN -> {
                ranges.begin(record);
                compilers.beginRange(record);
            }
            case RANGE_END -> {
                ranges.end(record);
                compilers.endRange(record);
            }
            case COMPILER_NOTE -> compilers.addPiece(record);

            case LAYER_BEGIN -> layers.begin(record);
            case LAYER_END -> layers.end(record);
            case NODE_BEGIN -> layers.beginNode(record);
            case NODE_END -> layers.endNode(record);
            case LAYER_DEFINE -> layers.define(record);
            case LAYER_OUTPUT -> layers.addOutput(record);
            case MPI_BEGIN -> collectives.beginMpi(record);
            case MPI_END -> collectives.endMpi(record);
            case NCCL_CALL -> collectives.addNccl(record, settings, !tracing.isBetweenWindows());
            case NCCL_COMMUNICATOR -> collectives.addCommunicator(record);
            case SAMPLE -> addSample(record);
            case SAMPLE_GAP -> samples.addGap(record);
            case STACK -> stacks.addStack(record);
            case CODE -> stacks.addCode(record);
            case TEXT -> {
                context.addText(record);
                compilers.seeText(record);
            }
            case WINDOW -> context.switchRecording(lastTime, record.get(WindowRecord.OPEN) != 0);
            case TRACING -> tracing.addSwitch(record);
            case STEP -> tracing.addStep(record);
            case THREAD_NAME ->
                threadNames.put(record.get(ThreadNameRecord.THREAD), record.text(ThreadNameRecord.TAIL));
            case COMMAND -> setCommand(record);
            case SETTING -> addSetting(record.text(SettingRecord.TAIL));
            case NOTICE -> addNotice(record);
            default -> gpu.accept(record);
        }
    }

    long lastTime() {
        return lastTime;
    }

    /** Whether it called a GPU API, or tried to in a way that a notice explains. */
    boolean usedGpu() {
        return gpu.calls.sawCalls()
                || tracing.usesGpu()
                || notices.keySet().stream().anyMatch(code -> code.startsWith("cupti"));
    }

    /** Whether the windows that opened before this time have closed, and the kernels launched by then have results. */
    boolean hasSettled(long timeNs) {
        return !tracing.isOpenSince(timeNs) && !gpu.awaitsKernels(timeNs);
    }

    /** For a process that runs on, after which this decoder is of no more use. */
    void finishEarly(long nowNs, boolean isProgram, boolean isStalled) {
        info.endNs = nowNs;
        context.wroteRows = true;
        if (isStalled) {
            collectives.addCallCounts(nowNs);
        }
        finish(!isStalled, isProgram);
    }

    private void addSample(RawRecord record) {
        long thread = record.get(SampleRecord.THREAD);
        samples.add(record, gpu.calls.waitsForGpu(thread, record.get(SampleRecord.SAMPLED_TIME)));
    }

    private void beginCall(RawRecord record) {
        gpu.accept(record);
        if (collectives.awaitsLaunch()) {
            collectives.launched(gpu.calls.openCall(record.thread()));
        }
    }

    private void endCall(RawRecord record) {
        Launch launch = gpu.calls.openCall(record.thread());
        if (launch != null && launch.backward) {
            layers.continueBackward(record);
        }
        gpu.accept(record);
    }

    private void setCommand(RawRecord record) {
        context.command = List.of(record.text(CommandRecord.TAIL).split("\0"));
        context.workingFolder = context.textOr(record.get(CommandRecord.FOLDER_TEXT), "/");
        info.command = CommandLines.quote(context.command);
        info.parentPid = record.get(CommandRecord.PARENT_PID);
    }

    private void addSetting(String assignment) {
        int equals = assignment.indexOf('=');
        if (equals > 0) {
            settings.put(assignment.substring(0, equals), assignment.substring(equals + 1));
        }
    }

    private void addNotice(RawRecord record) {
        String code = context.textOr(record.get(NoticeRecord.CODE_TEXT), "");
        String detail = record.text(NoticeRecord.TAIL);
        long number = record.get(NoticeRecord.NUMBER);
        if (code.equals("cupti_loaded")) {
            settings.put("cupti", detail);
            settings.put("cupti_version", String.valueOf(number));
            context.cuptiVersion = number;
        }
        sharedCupti |= code.equals("cupti_shared");
        String message = AgentNotices.message(code, detail, number);
        if (message != null) {
            notices.put(code, message);
        } else {
            notices.remove(code);
        }
    }

    private void storeNotice(String code, String message) {
        if (AgentNotices.LOSSES.contains(code)) {
            context.loss(info.process, code, 1, message);
        } else {
            context.notice(info.process, code, message);
        }
    }

    /** Stores all that is still open. {@link #info} has its end and status by now. */
    void finish(boolean endedInOrder, boolean isProgram) {
        gpu.finish(info.endNs, endedInOrder);
        ranges.finish();
        layers.finish();
        samples.finish();
        tracing.finish(info.endNs);
        compilers.finish();
        collectives.finish();
        info.rank = collectives.rank(settings);
        RankVariables.ALL.forEach(settings::remove);
        if (!isProgram) {
            StartupRules.addProcess(context, info);
        }
        if (!gpu.calls.sawCalls()) {
            notices.remove("torch_unknown");
        }
        if (!gpu.memory.sawManagedMemory()) {
            notices.remove("unified_memory_refused");
        }
        if (notices.keySet().stream().anyMatch(AgentNotices.NO_CUDA::contains)) {
            context.loss(info.process, "no_cupti", 1, "processes ran their CUDA work unrecorded.");
        } else if (settings.containsKey("cupti") && stacks.sawTorchProfiler() && !sharedCupti) {
            notices.put("cupti_wanted", AgentNotices.TORCH_PROFILER);
        }
        notices.forEach(this::storeNotice);
        if (!context.wroteRows && info.exitStatus == Row.NULL && endedInOrder) {
            return; // it did nothing but call exec
        }
        if (isProgram || usedGpu()) {
            settings.forEach((name, value) -> context.setting(info.process, name, value));
        }
        threadNames.forEach(this::addThread);
        if (!context.recordsEverything) {
            context.windows().forEach((start, end) -> {
                Range window = context.newRange(Range.RECORDING, "recording", info.pid, start);
                window.endNs = Math.min(end, info.endNs);
                context.add(window);
            });
        }
        context.add(info);
    }

    private void addThread(long id, String name) {
        ThreadInfo thread = new ThreadInfo();
        thread.process = info.process;
        thread.thread = id;
        thread.name = name;
        context.add(thread);
    }
}
