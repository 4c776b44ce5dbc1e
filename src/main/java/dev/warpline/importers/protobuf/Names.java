package dev.warpline.importers.protobuf;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Limits;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.Events;
import dev.warpline.system.Problem;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.io.IOException;

/** The texts that a file gives once and then refers to by number. Only the numbers are held in memory. */
final class Names {
    static final int MAX_LABEL_LENGTH = 256;

    /** Above the number of any table. */
    private static final int TABLES = 2003;

    private final Source source;
    private final TraceBuilder trace;
    private final Events events;
    private int count;

    Names(Source source, TraceBuilder trace, Events events) {
        this.source = source;
        this.trace = trace;
        this.events = events;
    }

    /** For what stays in memory, such as the name of a thread. */
    static String shortened(String label) {
        return label.substring(0, Math.min(label.length(), MAX_LABEL_LENGTH));
    }

    /** A text of the file, counted if it was not UTF-8. */
    String checked(String text) {
        if (text.indexOf('\uFFFD') >= 0) {
            trace.lose(Damage.NOT_UTF8, text);
        }
        return text;
    }

    /** The tables of one plane or one sequence, each known by its field's number. */
    final class Scope {
        private Long2LongMap textIds = new Long2LongOpenHashMap(0);

        void put(int table, long id, String text) throws IOException {
            count -= textIds.size();
            textIds.put(id * TABLES + table, events.idOf(checked(text)));
            count += textIds.size();
            if (count > Limits.NAMES) {
                throw new Problem(
                        source.name() + " has more than " + Limits.NAMES + " names, which is the limit.",
                        "Record a shorter trace.");
            }
        }

        /** Empty if the file lacks it. */
        String get(int table, long id) {
            long textId = textIds.getOrDefault(id * TABLES + table, -1);
            return textId < 0 ? "" : events.text(textId);
        }

        /** The name of an event, which must have one. */
        String require(int table, long id) {
            String name = get(table, id);
            if (name.isEmpty() && !textIds.containsKey(id * TABLES + table)) {
                trace.lose(Damage.NO_NAME, "name " + id);
                return "[unnamed]";
            }
            return name;
        }

        void clear() {
            count -= textIds.size();
            textIds = new Long2LongOpenHashMap(0);
        }
    }
}
