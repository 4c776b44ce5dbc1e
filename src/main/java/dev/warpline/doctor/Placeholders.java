package dev.warpline.doctor;

import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts what a message names into a cause or a fix: {@code {group}} as it is, {@code {table:group}} looked up. */
final class Placeholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(?:(\\w+):)?(\\w+)}");

    private Placeholders() {}

    /** Empty if the matches or the tables lack a value. */
    static Optional<String> fill(String words, List<MatchResult> matches) {
        StringBuilder filled = new StringBuilder();
        Matcher placeholder = PLACEHOLDER.matcher(words);
        while (placeholder.find()) {
            String table = placeholder.group(1);
            String group = placeholder.group(2);
            Optional<String> value = matches.stream()
                    .filter(match -> match.namedGroups().containsKey(group) && match.group(group) != null)
                    .map(match -> match.group(group))
                    .findFirst()
                    .flatMap(text -> table == null ? Optional.of(text) : lookUp(table, text));
            if (value.isEmpty()) {
                return Optional.empty();
            }
            placeholder.appendReplacement(filled, Matcher.quoteReplacement(value.get()));
        }
        return Optional.of(placeholder.appendTail(filled).toString());
    }

    private static Optional<String> lookUp(String table, String text) {
        return switch (table) {
            case "cuda" -> Optional.of(cuda(text).toString());
            case "driver" -> Compatibility.driverFor(cuda(text));
            case "torch" -> Compatibility.torchBuildFor(cuda(text));
            case "ptx" -> Compatibility.toolkitOfPtx(text).map(Version::toString);
            case "sm" -> Optional.of("sm_" + text.replace(".", ""));
            case "toolkits" -> Compatibility.toolkitsFor(Integer.parseInt(text));
            case "package" -> Compatibility.packageOf(text);
            default -> throw new IllegalArgumentException(table);
        };
    }

    /** From 12, 12.4 or 12040. */
    private static Version cuda(String text) {
        return text.matches("\\d{4,5}") ? Version.ofCuda(Integer.parseInt(text)) : Version.of(text);
    }
}
