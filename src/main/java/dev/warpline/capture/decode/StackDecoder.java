package dev.warpline.capture.decode;

import dev.warpline.capture.decode.Records.CodeRecord;
import dev.warpline.capture.decode.Records.StackRecord;
import dev.warpline.trace.Frame;
import dev.warpline.trace.Row;
import dev.warpline.trace.framework.CodePart;
import dev.warpline.trace.framework.StackLayer;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Resolves the agent's stacks into functions, files and lines. */
public final class StackDecoder implements Serializable {
    /** What lies between a call and the agent's look at its stack. */
    private static final Pattern PROFILER_MODULE =
            Pattern.compile("^(lib(warpline|cupti|cuda)[.-]|warpline\\.dll|cupti64_|nvcuda(64)?\\.dll)");

    private static final int MAX_CACHED_PLACES = 100_000;

    final KeptStacks kept = new KeptStacks();

    private final ProcessContext context;
    private final Map<Long, Code> codes = new HashMap<>();
    private final Set<Long> stored = new HashSet<>();
    private final Map<Long, StartupRules.Phase> phases = new HashMap<>();
    private final Map<Long, CodePart> parts = new HashMap<>();
    private transient @Nullable Recent<List<Frame>> places;
    private boolean sawTorchProfiler;

    /** @param frames innermost first */
    record Stack(List<Frame> frames, @Nullable String layer) implements Serializable {}

    public StackDecoder(ProcessContext context) {
        this.context = context;
    }

    public void addCode(RawRecord record) {
        codes.put(record.get(CodeRecord.ID), Code.read(record, context));
    }

    StartupRules.@Nullable Phase phaseOf(long stack, long insideCode) {
        Code inside = codes.get(insideCode);
        StartupRules.Phase phase = inside == null ? null : StartupRules.ofModule(inside.moduleName());
        return phase != null ? phase : phases.get(stack);
    }

    public CodePart partOf(long stack) {
        return parts.getOrDefault(stack, CodePart.OTHER);
    }

    public boolean sawTorchProfiler() {
        return sawTorchProfiler;
    }

    public void addStack(RawRecord record) {
        long id = record.get(StackRecord.ID);
        if (!stored.add(id)) {
            return;
        }
        List<Frame> frames = new ArrayList<>();
        String layer = null;
        boolean inProfiler = true;
        for (int i = 0; i + 1 < record.tailWords(); i += 2) {
            long codeId = record.get(StackRecord.TAIL + i);
            Code code = codes.get(codeId);
            if (codeId == Records.LAYER_FRAME) {
                layer = context.text(record.get(StackRecord.TAIL + i + 1));
            } else if (code != null) {
                inProfiler &= i == 0
                        ? code.moduleName().startsWith("libwarpline")
                                || code.moduleName().equals("warpline.dll")
                        : PROFILER_MODULE.matcher(code.moduleName()).find();
                if (!inProfiler) {
                    frames.addAll(framesAt(codeId, code, record.get(StackRecord.TAIL + i + 1)));
                }
            }
        }
        parts.put(id, CodePart.of(frames));
        StartupRules.Phase phase = StartupRules.ofStack(frames);
        if (phase != null) {
            phases.put(id, phase);
        }
        Stack stack = new Stack(frames, layer);
        store(context.stackId(id), stack, record.get(StackRecord.TRUNCATED) != 0);
        kept.offer(context.stackId(id), stack, phase);
    }

    /** Stores a stack that no thread had, unless it has been already. */
    boolean addMade(long stackId, Stack stack) {
        boolean isNew = stored.add(stackId);
        if (isNew) {
            store(stackId, stack, false);
        }
        return isNew;
    }

    private List<Frame> framesAt(long codeId, Code code, long position) {
        if (places == null) {
            places = new Recent<>(MAX_CACHED_PLACES);
        }
        return places.computeIfAbsent(ProcessContext.mix(codeId, position), _ -> {
            List<Frame> frames = code.framesAt(position, context);
            for (Frame frame : frames) {
                if (frame.file != null && frame.line != Row.NULL) {
                    context.destination.keepLine(frame.file, frame.line);
                    if (!frame.library) {
                        context.destination.keepSwitches(frame.file);
                    }
                    sawTorchProfiler |= frame.file.endsWith("/torch/profiler/profiler.py")
                            && String.valueOf(frame.function).endsWith("_trace");
                }
            }
            return frames;
        });
    }

    private void store(long stackId, Stack stack, boolean truncated) {
        if (stack.layer != null) {
            StackLayer layer = new StackLayer();
            layer.stackId = stackId;
            layer.layer = stack.layer;
            context.add(layer);
        }
        List<Frame> frames = stack.frames;
        boolean hasScript = frames.stream().anyMatch(frame -> frame.module == null);
        String callee = null;
        long depth = 0;
        for (Frame frame : frames) {
            // Frames are shared between stacks, so what belongs to this one is put back afterwards.
            boolean library = frame.library;
            // An interpreter is not the user's code.
            frame.library |= LibraryCode.isKernelWrapper(frame.function, callee)
                    || (hasScript && frame.module != null && !sourceExists(frame));
            frame.stackId = stackId;
            frame.depth = depth++;
            context.add(frame);
            frame.library = library;
            callee = frame.function;
        }
        if (truncated) {
            Frame cut = new Frame();
            cut.stackId = stackId;
            cut.depth = depth;
            cut.function = "[outer frames cut]";
            cut.library = true;
            context.add(cut);
        }
    }

    private static boolean sourceExists(Frame frame) {
        return !frame.library && frame.file != null && SourceFiles.exists(frame.file);
    }
}
