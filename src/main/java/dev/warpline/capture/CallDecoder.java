package dev.warpline.capture;

import dev.warpline.capture.Records.CallBeginRecord;
import dev.warpline.capture.Records.CallEndRecord;
import dev.warpline.trace.Call;
import dev.warpline.trace.Dependency;
import dev.warpline.trace.Row;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the starts and ends of API calls into calls and dependencies. */
final class CallDecoder implements Serializable {
    /** An asynchronous CUDA call that takes longer than this is being held up. */
    private static final long HELD_UP_NS = 100_000;
    /** About half of what CUDA queues before a launch has to wait for room. */
    private static final int FULL_QUEUE = 500;

    private static final Pattern CUPTI_DECORATION = Pattern.compile("^__|_v\\d+|_pt[sd][sz]");

    private final ProcessContext context;
    private final DeviceDecoder devices;
    private final Launches launches;
    private final AutogradLinks autograd;
    private final Map<Long, ArrayDeque<Launch>> openByThread = new HashMap<>();
    private final Map<Long, String> names = new HashMap<>();
    /** The call that last recorded or returned each event. */
    private final Recent<Long> eventSources = new Recent<>(128 * 1024);

    private boolean sawCalls;

    CallDecoder(ProcessContext context, DeviceDecoder devices, Launches launches, AutogradLinks autograd) {
        this.context = context;
        this.devices = devices;
        this.launches = launches;
        this.autograd = autograd;
    }

    boolean sawCalls() {
        return sawCalls;
    }

    @Nullable
    Launch openCall(long thread) {
        ArrayDeque<Launch> open = openByThread.get(thread);
        return open == null ? null : open.peek();
    }

    void begin(RawRecord record) {
        sawCalls = true;
        long role = record.get(CallBeginRecord.ROLE);
        Launch launch = new Launch();
        launch.role = (int) (role & Records.ROLE_MASK);
        launch.isOpenCl = (role & Records.ROLE_API_OPENCL) != 0;
        launch.kernelText = record.get(CallBeginRecord.KERNEL_TEXT);
        launch.stream = devices.stream(record.get(CallBeginRecord.STREAM), launch.isOpenCl);
        launch.event = record.get(CallBeginRecord.EVENT);
        launch.backward = AutogradLinks.isBackward(record.get(CallBeginRecord.AUTOGRAD));
        Call call = launch.call;
        call.callId = context.newId();
        call.process = context.process;
        call.thread = record.thread();
        call.api = launch.isOpenCl ? "opencl" : (role & Records.ROLE_API_DRIVER) != 0 ? "cuda_driver" : "cuda";
        call.name = nameOf(record.get(CallBeginRecord.NAME_TEXT));
        call.startNs = record.time();
        call.correlation = record.get(CallBeginRecord.CORRELATION);
        call.waits = (role & Records.ROLE_WAITS) != 0;
        call.stackId = autograd.stackToCharge(
                record.get(CallBeginRecord.AUTOGRAD), context.stackId(record.get(CallBeginRecord.STACK)));
        openByThread.computeIfAbsent(call.thread, _ -> new ArrayDeque<>()).push(launch);
        if (launch.launchesWork()) {
            launches.begin(launch);
        }
    }

    void end(RawRecord record) {
        ArrayDeque<Launch> open = openByThread.get(record.thread());
        Launch launch = open == null ? null : open.poll();
        if (launch == null) {
            return;
        }
        Call call = launch.call;
        call.endNs = record.time();
        call.error = record.get(CallEndRecord.STATUS);
        call.waits = isWaiting(launch, call.endNs);
        context.add(call);
        launches.returned(launch, (record.get(CallEndRecord.FLAGS) & Records.CALL_CAPTURED) != 0);
        if (call.error == 0) {
            addDependencies(launch, record);
        }
        if (launch.role == Records.ROLE_OTHER) {
            StartupRules.addCall(context, call);
        }
    }

    /** CUDA also waits inside a copy of pageable memory, and inside a launch when its queue is full. */
    boolean isWaiting(Launch launch, long now) {
        return launch.call.waits
                || (!launch.isOpenCl
                        && launch.launchesWork()
                        && now - launch.call.startNs > HELD_UP_NS
                        && (launch.role == Records.ROLE_COPY || launches.pendingCount() > FULL_QUEUE));
    }

    void finish() {
        openByThread.values().forEach(open -> open.forEach(launch -> context.add(launch.call)));
        openByThread.clear();
    }

    private String nameOf(long text) {
        return names.computeIfAbsent(
                text, _ -> CUPTI_DECORATION.matcher(context.textOr(text, "?")).replaceAll(""));
    }

    private void addDependencies(Launch launch, RawRecord record) {
        String kind = switch (launch.role) {
            case Records.ROLE_EVENT_RECORD, Records.ROLE_MARKER -> "event_record";
            case Records.ROLE_STREAM_WAIT_EVENT -> "stream_wait_event";
            case Records.ROLE_EVENT_WAIT -> "event_wait";
            case Records.ROLE_STREAM_WAIT -> "stream_wait";
            case Records.ROLE_DEVICE_WAIT -> "device_wait";
            case Records.ROLE_BARRIER -> "barrier";
            default -> null;
        };
        boolean isListedWait = launch.role == Records.ROLE_EVENT_WAIT && launch.isOpenCl;
        long given = record.get(CallEndRecord.EVENT);
        if (kind != null && !isListedWait) {
            boolean waitsForEvent = launch.event != 0 && launch.role != Records.ROLE_EVENT_RECORD;
            addDependency(launch, kind, launch.isOpenCl ? given : launch.event, waitsForEvent);
        }
        for (int i = 0; i < record.tailWords(); i++) {
            addDependency(launch, isListedWait ? "event_wait" : "wait_list", record.get(CallEndRecord.TAIL + i), true);
        }
        long recorded = launch.role == Records.ROLE_EVENT_RECORD ? launch.event : given;
        if (recorded != 0) {
            eventSources.remove(recorded);
            eventSources.put(recorded, launch.call.callId);
        }
    }

    private void addDependency(Launch launch, String kind, long event, boolean waitsForEvent) {
        Dependency dependency = new Dependency();
        dependency.process = context.process;
        dependency.callId = launch.call.callId;
        dependency.kind = kind;
        dependency.stream = launch.stream;
        dependency.event = event == 0 ? Row.NULL : event;
        dependency.onCallId = waitsForEvent ? eventSources.getOrDefault(event, Row.NULL) : Row.NULL;
        context.add(dependency);
    }
}
