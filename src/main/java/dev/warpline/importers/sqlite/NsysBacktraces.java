package dev.warpline.importers.sqlite;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import java.sql.SQLException;
import java.util.List;

/**
 * The backtraces of calls. Some exports number them one too low, so that each call has that of the call before it. It
 * shows, since a backtrace passes through the function that was called.
 */
final class NsysBacktraces {
    private static final String CHAINS = "CUDA_CALLCHAINS";
    private static final int SAMPLED_CALLS = 500;

    private final NsysStacks stacks;
    private final TraceBuilder trace;
    /** How many more calls fit the next chain than fit their own. */
    private int votesForNext;

    NsysBacktraces(NsysStacks stacks, TraceBuilder trace) {
        this.stacks = stacks;
        this.trace = trace;
    }

    void examine(SqliteFile file, String calls, Strings strings) {
        file.each(calls, "WHERE callchainId IS NOT NULL LIMIT " + SAMPLED_CALLS, row -> {
            String name = String.valueOf(strings.get(row.number("nameId")));
            long chain = row.number("callchainId");
            votesForNext += apiFunctions(chain + 1).contains(plain(name)) ? 1 : 0;
            votesForNext -= apiFunctions(chain).contains(plain(name)) ? 1 : 0;
        });
    }

    long stackOf(String call, long chain) throws SQLException {
        if (chain == NULL || votesForNext <= 0) {
            return stacks.idOf(CHAINS, chain);
        }
        List<String> functions = apiFunctions(chain + 1);
        long stack = functions.isEmpty() || functions.contains(plain(call)) ? stacks.idOf(CHAINS, chain + 1) : NULL;
        trace.lose(stack == NULL ? Damage.FALSE_BACKTRACE : Damage.SHIFTED_BACKTRACE, call);
        return stack;
    }

    private List<String> apiFunctions(long chain) throws SQLException {
        return stacks.functionsOf(CHAINS, chain).stream()
                .filter(function -> Ops.apiOf(function) != null)
                .map(NsysBacktraces::plain)
                .toList();
    }

    /** Without a version, or the suffix of a per-thread stream. */
    private static String plain(String function) {
        int suffix = function.indexOf('_', 1);
        return suffix < 0 ? function : function.substring(0, suffix);
    }
}
