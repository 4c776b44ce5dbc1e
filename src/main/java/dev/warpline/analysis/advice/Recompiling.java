package dev.warpline.analysis.advice;

import dev.warpline.analysis.graph.Calls;
import dev.warpline.analysis.graph.Change;
import dev.warpline.analysis.graph.Numbering;
import dev.warpline.analysis.graph.Operations;
import dev.warpline.analysis.steps.StepSpan;
import dev.warpline.trace.CallRole;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Compiling or autotuning goes on after the loop has warmed up. */
final class Recompiling {
    /** An optimiser's second step may still meet new kernels. */
    private static final int FIRST_STEADY_STEP = 2;

    private static final int CANDIDATE_KERNELS = 3;
    private static final int MAX_TIMING = 200;

    private final RuleContext context;
    private final Calls calls;
    private final Tally tally;
    private final Change change = new Change();
    private final BitSet recompiles = new BitSet();

    private Recompiling(RuleContext context) {
        this.context = context;
        calls = context.calls;
        tally = new Tally(context.graph);
    }

    static void check(RuleContext context) {
        Recompiling rule = new Recompiling(context);
        if (context.host.hasCompiling()) {
            rule.findCompiling();
        }
        rule.findAutotuning();
        if (rule.tally.count() > 0) {
            Fix fix = rule.change.droppedCalls.isEmpty() ? Fix.COMPILE_ONCE : Fix.AUTOTUNE_ONCE;
            context.advise(fix, rule.tally, rule.change, Map.of());
        }
    }

    private long compilingWithin(int call, long from, long to) {
        long process = calls.caller(call).process();
        // Savings are scaled up from the traced time, so what lies outside it must not count as well.
        return context.host.compiling(process).within(from, context.host.tracedUntil(process, from, to));
    }

    private void findCompiling() {
        Operations ops = context.ops;
        int[] firstLaunch = new int[ops.types.size()];
        Long2IntMap firstOfProcess = new Long2IntOpenHashMap();
        for (int op = ops.count - 1; op >= 0; op--) {
            firstLaunch[ops.type[op]] = op;
            if (ops.type(op).isKernel()) {
                firstOfProcess.put(ops.stream(op).process(), op);
            }
        }
        List<Integer> earlyBuilds = new ArrayList<>();
        for (int i = 0, next = 0; i < calls.count; i++) {
            int call = i;
            if (compilingWithin(call, context.graph.gapStart(call), calls.end[call]) == 0) {
                continue;
            }
            context.explained.set(call);
            // A process that starts late has its own warm-up.
            if (firstOfProcess.size() > 1
                    && firstOfProcess.get(calls.caller(call).process()) >= ops.firstAfter(call)) {
                continue;
            }
            next = Math.max(next, ops.firstAfter(call));
            while (next < ops.count && !ops.type(next).isKernel()) {
                next++;
            }
            boolean ranBefore = next < ops.count && firstLaunch[ops.type[next]] < ops.firstAfter(call);
            if (isSteady(call, ranBefore)) {
                count(call);
                // A driver may finish compiling only when the kernel is due, and hold it back meanwhile.
                if (next < ops.count
                        && ops.call[next] >= 0
                        && compilingWithin(call, calls.end[ops.call[next]], ops.start[next]) > 0) {
                    change.rescheduledOps.set(next);
                }
            } else if (ranBefore && calls.function(call).role() == CallRole.COMPILE) {
                earlyBuilds.add(call);
            }
        }
        // A line that builds in every step does so in the first too, needlessly if its kernel has run before.
        Set<Integer> lines =
                recompiles.stream().mapToObj(call -> calls.site[call]).collect(Collectors.toSet());
        earlyBuilds.stream()
                .filter(call -> calls.site[call] != 0 && lines.contains(calls.site[call]))
                .forEach(this::count);
        change.gap = (call, gap) -> recompiles.get(call)
                ? gap - compilingWithin(call, context.graph.gapStart(call), calls.start[call])
                : gap;
        change.cost = (call, cost) -> recompiles.get(call)
                ? Math.max(0, cost - compilingWithin(call, calls.start[call], calls.end[call]))
                : cost;
    }

    private void count(int call) {
        recompiles.set(call);
        context.host.splitGap(call, (from, to, _, site) -> blame(call, site, from, to));
        blame(call, calls.site[call], calls.start[call], calls.end[call]);
    }

    private void blame(int call, int site, long from, long to) {
        long spent = compilingWithin(call, from, to);
        if (spent > 0) {
            tally.add(site, to - spent, to);
        }
    }

    private boolean isSteady(int call, boolean forKnownKernel) {
        List<StepSpan> steps = context.steps();
        if (steps.size() <= FIRST_STEADY_STEP) {
            return forKnownKernel;
        }
        long time = calls.start[call];
        return time < steps.getLast().endNs()
                && time > steps.get(forKnownKernel ? 0 : FIRST_STEADY_STEP - 1).launchedNs();
    }

    /** A library such as cuDNN times its candidates with events, all within one line of the user's. */
    private void findAutotuning() {
        BitSet timers = new BitSet();
        for (int function = 0; function < calls.functions.size(); function++) {
            timers.set(function, calls.functions.get(function).role() == CallRole.EVENT_WAIT);
        }
        if (timers.isEmpty()) {
            return;
        }
        int[] kernels = new int[context.graph.sites.count()];
        Numbering seen = new Numbering();
        for (int op = 0; op < context.ops.count; op++) {
            int known = seen.size();
            if (context.ops.type(op).isKernel()
                    && seen.number(Numbering.pair(context.ops.site[op], context.ops.type[op])) == known) {
                kernels[context.ops.site[op]]++;
            }
        }
        for (int call = 0; call < calls.count; call++) {
            int site = calls.site[call];
            if (timers.get(calls.function[call]) && site != 0 && kernels[site] >= CANDIDATE_KERNELS) {
                context.explained.set(call);
                if (isSteady(call, false)) {
                    dropTiming(call);
                }
            }
        }
    }

    /** From the wait back to the first of the two events. */
    private void dropTiming(int wait) {
        int call = wait;
        for (int events = 0, left = MAX_TIMING; events < 2 && left > 0; left--) {
            int previous = context.graph.previous(call);
            if (previous < 0 || calls.site[previous] != calls.site[wait]) {
                break;
            }
            change.droppedCalls.set(previous);
            events += calls.function(previous).role() == CallRole.EVENT_RECORD ? 1 : 0;
            call = previous;
        }
        change.droppedCalls.set(wait);
        tally.add(calls.site[wait], calls.start[call], calls.end[wait]);
    }
}
