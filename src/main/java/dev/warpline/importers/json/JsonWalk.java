package dev.warpline.importers.json;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;

/** Goes through a file of nested JSON. Each handler must read or skip the value that it is called at. */
public final class JsonWalk implements AutoCloseable {
    /** What to do about a file with nothing that can be read. */
    public static final String FIX = "Check that the profiler finished writing it, and copy or record it again.";

    public final LenientJson json;

    private final Source source;
    private final TraceBuilder trace;
    private final InputStream text;
    private String firstFault = "";

    public JsonWalk(Source source, TraceBuilder trace) throws IOException {
        this.source = source;
        this.trace = trace;
        text = source.utf8();
        json = new LenientJson(text, source.name(), trace);
    }

    /** Each value at the top level. A fault that its reader does not mend ends the file. */
    public void documents(IORunnable reader) throws IOException {
        try {
            while (json.nextDocument()) {
                reader.run();
            }
        } catch (BrokenJson e) {
            broken(e);
            if (!e.cutShort()) {
                trace.lose(Damage.CUT_SHORT, json.place());
            }
        }
    }

    public void members(IOConsumer<String> handler) throws IOException {
        if (json.enter('{')) {
            for (String key = json.nextKey(); key != null; key = json.nextKey()) {
                handler.accept(key);
            }
        }
    }

    public void elements(IORunnable handler) throws IOException {
        if (json.enter('[')) {
            while (json.nextElement()) {
                handler.run();
            }
        }
    }

    public void broken(BrokenJson fault) {
        trace.lose(fault.cutShort() ? Damage.CUT_SHORT : Damage.BAD_RECORD, json.place());
        if (firstFault.isEmpty()) {
            firstFault = (fault.cutShort() ? "is cut short at " : "breaks at ") + json.place();
        }
    }

    /** For a file that gave nothing. */
    public void refuseIfBroken() {
        if (!firstFault.isEmpty()) {
            throw new Problem(source.name() + " " + firstFault + ", and holds no record that can be read.", FIX);
        }
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
