package dev.warpline.analysis.diff;

import dev.warpline.analysis.diff.Measures.Figure;
import dev.warpline.symbols.ShortNames;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds the kernels and lines of one side among the other's, though profilers spell names apart and edits move lines. */
final class Matching {
    /** From the strictest likeness to the loosest. An empty one matches nothing. */
    private static final List<Function<Figure, String>> LIKENESSES = List.of(
            key -> key.name() + "\n" + key.source(),
            key -> switch (key.section()) {
                case KERNEL -> plainSpelling(key.name());
                case LINE -> key.source().isEmpty() ? "" : key.name().replaceFirst(":\\d+$", "\n") + key.source();
                default -> "";
            },
            key -> switch (key.section()) {
                case KERNEL -> ShortNames.of(key.name());
                case LINE -> key.name();
                default -> "";
            });

    private Matching() {}

    /** Leaves out what demanglers disagree on: the result type, casts of constants, their suffixes, and spaces. */
    private static String plainSpelling(String name) {
        return name.replaceFirst("^void ", "")
                .replaceAll("\\((unsigned )?(int|long|bool|char|short)\\)(?=-?\\d)|(?<=\\d)[uUlL]+\\b|\\bconst\\b", "")
                .replaceAll("\\btrue\\b", "1")
                .replaceAll("\\bfalse\\b", "0")
                .replace("<unnamed>", "(anonymous namespace)")
                .replace(" ", "");
    }

    /** For each key that has a match, the key of the second side under which both are counted. */
    static Map<Figure, Figure> of(Set<Figure> first, Set<Figure> second) {
        Map<Figure, Figure> shared = new HashMap<>();
        Set<Figure> left = new HashSet<>(first);
        Set<Figure> right = new HashSet<>(second);
        for (Function<Figure, String> likeness : LIKENESSES) {
            Map<Figure, List<Figure>> theirs = groups(right, likeness);
            groups(left, likeness).forEach((like, mine) -> {
                List<Figure> matches = theirs.getOrDefault(like, List.of());
                if (!like.name().isEmpty() && !matches.isEmpty()) {
                    Figure name = matches.stream()
                            .min(Comparator.comparing(Figure::name))
                            .orElseThrow();
                    mine.forEach(key -> shared.put(key, name));
                    matches.forEach(key -> shared.put(key, name));
                    mine.forEach(left::remove);
                    matches.forEach(right::remove);
                }
            });
        }
        return shared;
    }

    private static Map<Figure, List<Figure>> groups(Set<Figure> keys, Function<Figure, String> likeness) {
        return keys.stream().collect(Collectors.groupingBy(key -> Figure.of(key.section(), likeness.apply(key))));
    }
}
