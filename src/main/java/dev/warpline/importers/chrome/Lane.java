package dev.warpline.importers.chrome;

import dev.warpline.importers.Decimals;
import dev.warpline.trace.Row;
import java.util.HashMap;
import java.util.Map;

/** One pair of pid and tid. Either may be any text, or missing, which is the empty text. */
final class Lane {
    final int index;
    final Group group;
    final String tid;
    /** The tid where it is a whole number, else {@link Row.NULL}. */
    final long number;

    String name = "";

    /** The lanes of one pid. */
    static final class Group {
        final String pid;
        final Map<String, Lane> lanes = new HashMap<>();
        String name = "";
        /** It has spans that are not those of a device or of the profiler itself. */
        boolean host;
        /** It has calls to a GPU API, or GPU work, by Kineto's categories. */
        boolean calls;

        boolean work;
        /** Of its spans, in the file. */
        long firstPosition = Long.MAX_VALUE;

        long lastPosition;

        Group(String pid) {
            this.pid = pid;
        }
    }

    Lane(int index, Group group, String tid) {
        this.index = index;
        this.group = group;
        this.tid = tid;
        number = tid.contains(".") ? Row.NULL : Decimals.whole(tid);
    }
}
