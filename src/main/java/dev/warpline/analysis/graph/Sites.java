package dev.warpline.analysis.graph;

import dev.warpline.store.Database;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The user's innermost line in each stack. Sites are numbered, and 0 is {@link Site#UNKNOWN}. */
public final class Sites {
    private static final String STACKS = """
            SELECT stack_id, file, line, text, package, loads, has_own_frames OR has_script, in_loader
            FROM stack_lines JOIN (
              SELECT stack_id, arg_max(package, depth) FILTER (package <> '') AS package, bool_or(loads) AS loads,
                     bool_or(language <> 'native') AS has_script, bool_or(loads AND NOT suffix(file, 'queue.py')) AS in_loader
              FROM (SELECT *, regexp_extract(if(library, regexp_replace(file, '^.*(-packages|/lib/python[0-9.]*)/', ''), ''),
                                          '(?:^|/)(torch|jax|cupy|pyopencl|tensorflow|numba)/', 1) AS package,
                           regexp_matches(file, 'torch/utils/data/|tensorflow/python/data/|(^|/)queue\\.py$') AS loads
                    FROM stacks) GROUP BY stack_id) USING (stack_id)
            ORDER BY file, line, package""";

    private final List<Site> sites = new ArrayList<>(List.of(Site.UNKNOWN));
    private final Numbering stacks = new Numbering();
    private final IntArrayList siteOfStack = new IntArrayList();
    private final BitSet loading = new BitSet();
    private final BitSet callingLoader = new BitSet();
    private final BitSet program = new BitSet();
    private final BitSet compiled = new BitSet();

    public static Sites of(Database database) {
        Sites all = new Sites();
        Map<String, Integer> byLocation = new HashMap<>();
        database.forEach(STACKS, row -> {
            Site site = new Site(row.text(2), row.numberOrZero(3), row.text(4), row.text(5));
            String location = site.location();
            if (location != null && byLocation.putIfAbsent(location, all.sites.size()) == null) {
                all.compiled.set(all.sites.size(), site.fileName().matches("(?s).*\\.(c|cc|cpp|cxx|cu|cuh|h|hpp)"));
                all.sites.add(site);
            }
            all.loading.set(all.stacks.number(row.numberOrZero(1)), row.flag(6));
            all.program.set(all.stacks.find(row.number(1)), row.flag(7));
            all.siteOfStack.add(location == null ? 0 : byLocation.getOrDefault(location, 0));
            if (row.flag(8)) {
                all.callingLoader.set(all.ofStack(row.numberOrZero(1)));
            }
        });
        return all;
    }

    public int count() {
        return sites.size();
    }

    public Site get(int site) {
        return sites.get(site);
    }

    public int ofStack(long stackId) {
        int stack = stacks.find(stackId);
        return stack < 0 ? 0 : siteOfStack.getInt(stack);
    }

    /** Whether the line was ever seen inside a framework's data loader. */
    public boolean callsLoader(int site) {
        return site != 0 && callingLoader.get(site);
    }

    boolean isCompiled(int site) {
        return compiled.get(site);
    }

    /** Whether the stack has a frame of the user's, or an interpreter's. */
    boolean isProgram(long stackId) {
        int stack = stacks.find(stackId);
        return stack >= 0 && program.get(stack);
    }

    /** Whether the stack is inside a data loader, or takes from a queue. */
    boolean loadsInput(long stackId) {
        int stack = stacks.find(stackId);
        return stack >= 0 && loading.get(stack);
    }
}
