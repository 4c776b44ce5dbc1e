package dev.warpline.analysis.steps;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.derive.Derivation;
import dev.warpline.analysis.derive.Tables;
import dev.warpline.analysis.graph.Chunk;
import dev.warpline.analysis.graph.Graphs;
import java.util.List;

/** The steps' share of the one pass. */
public final class StepSpans implements Derivation.Deriver {
    private final Loop loop;

    private final Cutter cutter;

    public StepSpans(Graphs graphs, Tables out) {
        loop = graphs.loop();
        cutter = new Cutter(loop, out::add);
        out.add(loop.origin());
    }

    @Override
    public Runnable see(Chunk chunk) {
        Launches launches = loop.launchesIn(chunk);
        List<Span> marks = loop.marksIn(launches.span);
        return () -> cutter.add(launches, marks);
    }

    @Override
    public void finish() {
        cutter.finish();
    }
}
