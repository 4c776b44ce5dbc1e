package dev.warpline.capture.gpu;

import dev.warpline.capture.decode.Origins;
import dev.warpline.capture.decode.ProcessContext;
import dev.warpline.capture.decode.RawRecord;
import dev.warpline.capture.decode.Recent;
import dev.warpline.capture.decode.Records;
import dev.warpline.capture.decode.Records.CounterRecord;
import dev.warpline.capture.decode.Records.CudaDroppedRecord;
import dev.warpline.capture.decode.Records.CudaStreamRecord;
import dev.warpline.trace.Call;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.CopyKinds;
import dev.warpline.trace.Counter;
import dev.warpline.trace.Cupti;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Notice;
import dev.warpline.trace.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** CUDA's runtime and driver, as CUPTI shows them. */
final class CudaBackend extends Backend {
    /** An asynchronous call that takes longer than this is being held up. */
    private static final long HELD_UP_NS = 100_000;
    /** About half of what CUDA queues before a launch has to wait for room. */
    private static final int FULL_QUEUE = 500;

    private final DeviceDecoder.Numbers ordinals;
    private final CudaStreams streams;

    private final CuptiRecords cupti;
    /** A graph or a copy can have many results. */
    private final Recent<Launch> answered = new Recent<>(16 * 1024);

    private @Nullable Launch fault;
    private @Nullable Launch firstRefused;
    private long refusedLaunches;
    private long deviceGraphs;
    private long graphConditions;

    CudaBackend(ProcessContext context, DeviceDecoder devices, Origins origins) {
        super(Records.API_CUDA, "cuda", context, devices);
        ordinals = devices.numberDevices();
        streams = new CudaStreams(devices.numberStreams());

        cupti = new CuptiRecords(context, this, origins);
    }

    @Override
    long device(long ordinal) {
        return ordinals.of(ordinal, ordinal);
    }

    @Override
    long stream(long id) {
        return streams.number(id);
    }

    long streamOn(long id, long ordinal) {
        long stream = stream(id);
        if (stream != Row.NULL && devices.deviceOf(stream) == Row.NULL) {
            devices.addStream(stream, device(ordinal), "stream " + Integer.toUnsignedLong((int) id), false);
        }
        return stream;
    }

    @Override
    void setProperty(Device device, int attribute, long value) {
        switch (attribute) {
            case 1 -> device.maxThreadsPerBlock = value;
            case 10 -> device.warpSize = value;
            case 13 -> device.clockKhz = value;
            case 16 -> device.multiprocessors = value;
            case 36 -> device.memoryClockKhz = value;
            case 37 -> device.memoryBusBits = value;
            case 38 -> device.l2Bytes = value;
            case 39 -> device.maxThreadsPerMultiprocessor = value;
            case 75 -> device.computeMajor = value;
            case 76 -> device.computeMinor = value;
            case 81 -> device.sharedBytesPerMultiprocessor = value;
            case 82 -> device.registersPerMultiprocessor = value;
            case 106 -> device.maxBlocksPerMultiprocessor = value;
            case 111 -> device.reservedSharedBytesPerBlock = value;
            default -> {}
        }
    }

    @Override
    CallRole refine(CallRole role, Launch launch) {
        return role == CallRole.COPY && !launch.blocks ? CallRole.ASYNC_COPY : role;
    }

    @Override
    boolean accept(RawRecord record, CallDecoder calls) {
        switch (record.kind()) {
            case CUDA_ACTIVITY -> cupti.addActivity(record);
            case CUDA_CLOCK -> cupti.setClock(record);
            case CUDA_GRAPH_NODE -> cupti.addGraphNode(record);
            case CUDA_STREAM -> streamOn(record.get(CudaStreamRecord.STREAM), record.get(CudaStreamRecord.DEVICE));
            case CUDA_DROPPED ->
                context.lossIfAny(
                        "cupti_dropped",
                        record.get(CudaDroppedRecord.COUNT),
                        "GPU records were dropped by CUPTI, which ran out of buffers.");
            case COUNTER -> addCounter(record);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void addCounter(RawRecord record) {
        Counter counter = new Counter();
        counter.process = context.process;
        counter.device = device(record.get(CounterRecord.DEVICE));
        counter.name = record.text(CounterRecord.TAIL);
        counter.timeNs = record.time();
        counter.value = (double) record.get(CounterRecord.VALUE);
        context.add(counter);
    }

    @Override
    void returned(Launch launch, long flags) {
        Call call = launch.call;
        deviceGraphs += (flags & Records.CALL_DEVICE_GRAPH) != 0 ? 1 : 0;
        graphConditions += (flags & Records.CALL_GRAPH_CONDITION) != 0 ? 1 : 0;
        boolean firstFault = fault == null && CudaFaults.isDeviceFault(call.error);
        if (firstFault) {
            fault = launch;
        }
        // After a fault every launch fails.
        if (fault == null && call.error != 0 && launch.isKernel() && refusedLaunches++ == 0) {
            firstRefused = launch;
        }
        boolean ranNothing = (flags & Records.CALL_CAPTURED) != 0 || call.error != 0;
        // With blocking launches, the launch that returns the fault is the one that caused it.
        if (launch.launchesWork() && ranNothing && !(firstFault && launch.isKernel())) {
            launches.remove(call.correlation);
        } else if (call.error == 0 && launch.role == Records.ROLE_DEVICE_WAIT) {
            streams.waitedForContextOf(launch.stream, call.startNs);
        } else if (call.error == 0) {
            launches.finished.returned(launch, (flags & Records.CALL_READ_BACK) != 0);
        }
        launch.holdsCall = launch.storedRole == CallRole.COPY && launches.pending(call.correlation) != null;
        if (!launch.holdsCall) {
            launches.storeCall(launch);
        }
        if (launch.storedRole == CallRole.MODULE_LOAD) {
            context.addCompileRange("module", call);
        }
    }

    /** The launch that a result belongs to. */
    @Nullable
    Launch answer(long correlation) {
        Launch launch = launches.remove(correlation);
        if (launch != null && !launch.isKernel()) {
            answered.put(correlation, launch);
        }
        return launch != null ? launch : answered.get(correlation);
    }

    @Nullable
    Launch answer(GpuOp op) {
        Launch launch = answer(op.correlation);
        if (launch != null) {
            launch.staysOnDevices = CopyKinds.staysOnDevices(op.direction);
            launches.releaseCall(launch);
            if (!launch.isGraph()) {
                launches.finished.advance(op.stream, launch.call.startNs);
            }
        }
        return launch;
    }

    /** CUPTI had a record of it, though one with no times. */
    void noteTimeless(long correlation) {
        Launch launch = launches.pending(correlation);
        if (launch != null && !launch.isGraph()) {
            launch.hasRun = true;
        }
    }

    /** CUDA waits inside a copy of pageable memory, and inside a launch when its queue is full. */
    @Override
    boolean isHeldUp(Launch launch, long nowNs) {
        boolean mayUseHost = launch.role == Records.ROLE_COPY && !launch.staysOnDevices;
        return launch.launchesWork()
                && nowNs - launch.call.startNs > HELD_UP_NS
                && (mayUseHost || launches.pendingCount() > FULL_QUEUE);
    }

    @Override
    boolean wasAwaited(Launch launch) {
        return launch.call.endNs <= streams.lastWaitForContextOf(launch.stream);
    }

    /** CUDA has no result for an empty copy, a copy within the host, or an empty graph. */
    @Override
    boolean mayHaveDoneNothing(Launch launch) {
        return !launch.hasRun
                && launch.call.endNs != Row.NULL
                && (launch.isGraph() ? launches.finished.covers(launch) : !launch.isKernel());
    }

    @Override
    void finish(long endNs, boolean exited) {
        context.lossIfAny(
                "device_graphs",
                deviceGraphs,
                "graphs were made for the device to launch, and CUPTI does not report the kernels of such launches.");
        if (context.cuptiVersion < Cupti.VERSION_OF_12_8) {
            context.lossIfAny(
                    "conditional_graphs",
                    graphConditions,
                    "conditions were put into graphs, and a CUPTI older than 12.8 may leave out the kernels under them.");
        }
        // Many programs never look at a launch's status, and end as if all went well.
        if (firstRefused != null) {
            context.notice(
                    context.process,
                    "launch_failed",
                    CudaFaults.explainRefusals(
                            refusedLaunches,
                            firstRefused.call,
                            firstRefused.kernelText == 0 ? null : launches.describe(firstRefused)));
        }
        List<Launch> left = launches.takeUnanswered(exited);
        if (fault != null) {
            List<String> running = launches.runningKernels(left).stream()
                    .map(launches::describe)
                    .toList();
            context.notice(context.process, Notice.DEVICE_FAULT, CudaFaults.explain(fault.call, running));
        } else if (exited && left.stream().anyMatch(launches.finished::covers)) {
            context.notice(
                    context.process,
                    "results_taken",
                    "Kernels finished, but CUPTI gave Warpline no times for them. Another profiler in the program has"
                            + " probably taken CUPTI over, or emptied it while they ran. Turn that one off.");
        }
        launches.countAsLost(left, endNs, exited, fault != null);
        cupti.finish();
    }
}
