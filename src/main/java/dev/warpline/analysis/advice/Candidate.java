package dev.warpline.analysis.advice;

import dev.warpline.system.CommandLines;
import dev.warpline.system.Problem;
import dev.warpline.system.Resources;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.tomlj.TomlTable;

/** A change that can be made from outside a program. {@code candidates.toml} has Warpline's own, and explains these. */
public record Candidate(
        String key,
        String name,
        String group,
        String when,
        String value,
        String switches,
        Map<String, String> variables,
        String applied,
        String fix,
        boolean changesResults,
        boolean isSlow,
        boolean needsWarmCache) {
    public static final List<Candidate> BUILT_IN =
            Resources.toml(Candidate.class, "candidates.toml").getArrayOrEmpty("candidate").toList().stream()
                    .map(table -> of((TomlTable) table))
                    .toList();

    /** What {@code --only} takes. */
    public static List<String> keys() {
        return BUILT_IN.stream().map(Candidate::key).distinct().toList();
    }

    private static Candidate of(TomlTable table) {
        String key = Objects.requireNonNull(table.getString("key"));
        Map<String, String> variables = new TreeMap<>();
        table.getTableOrEmpty("variables").toMap().forEach((name, value) -> variables.put(name, value.toString()));
        return new Candidate(
                key,
                Objects.requireNonNull(table.getString("name")),
                table.getString("group", () -> key),
                Objects.requireNonNull(table.getString("when")),
                table.getString("value", () -> "0"),
                table.getString("switches", () -> ""),
                variables,
                table.getString("applied", () -> "TRUE"),
                Objects.requireNonNull(table.getString("fix")).strip(),
                table.getBoolean("changes_results", () -> false),
                table.getBoolean("slow", () -> false),
                table.getBoolean("needs_warm_cache", () -> false));
    }

    /** The user's own. Values of one variable exclude each other. */
    public static Candidate ofVariable(String assignment) {
        String[] parts = assignment.split("=", 2);
        if (parts.length < 2 || !parts[0].matches("[A-Za-z_]\\w{0,100}") || parts[0].startsWith("WARPLINE_")) {
            throw new Problem.Usage(
                    "--candidate-env " + assignment + " sets no variable of the program's.",
                    "Write it like --candidate-env OMP_NUM_THREADS=4.");
        }
        return new Candidate(
                assignment,
                assignment,
                parts[0],
                "TRUE",
                "0",
                "",
                Map.of(parts[0], parts[1]),
                "TRUE",
                "export " + parts[0] + "=" + CommandLines.quoteOne(parts[1]),
                false,
                false,
                false);
    }

    /** The first line to paste for a finding, less its comment; empty if no candidate makes its fix in its framework. */
    public static String lineFor(Finding finding) {
        return BUILT_IN.stream()
                .filter(one -> one.key.equals(finding.change().candidate)
                        && one.serves(finding.place().framework()))
                .findFirst()
                .map(one -> one.with("value", finding.evidence().getOrDefault("value", "N")))
                .map(one -> one.fix.replaceFirst("(?s):?(  #|\\n).*", ""))
                .orElse("");
    }

    private boolean serves(Framework framework) {
        return fix.startsWith("export ")
                || fix.startsWith("unset ")
                || framework == (fix.startsWith("jax.") ? Framework.JAX : Framework.PYTORCH);
    }

    /** With {@code {field}} filled in. */
    public Candidate with(String field, Object filling) {
        UnaryOperator<String> fill = text -> text.replace("{" + field + "}", filling.toString());
        Map<String, String> filled = new TreeMap<>(variables);
        filled.replaceAll((_, text) -> fill.apply(text));
        return new Candidate(
                key,
                fill.apply(name),
                group,
                when,
                value,
                fill.apply(switches),
                filled,
                fill.apply(applied),
                fill.apply(fix),
                changesResults,
                isSlow,
                needsWarmCache);
    }
}
