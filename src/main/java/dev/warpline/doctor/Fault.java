package dev.warpline.doctor;

import dev.warpline.system.Resources;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tomlj.TomlTable;

/**
 * A kind of fault: an entry of faults.toml.
 *
 * @param messages what programs print when they meet it
 */
public record Fault(String id, Finding.Level level, String cause, String fix, List<Pattern> messages) {
    static final Map<String, Fault> ALL = read();

    private static Map<String, Fault> read() {
        Map<String, Fault> faults = new LinkedHashMap<>();
        TomlTable file = Resources.toml(Fault.class, "faults.toml");
        for (String id : file.keySet()) {
            TomlTable entry = file.getTableOrEmpty(id);
            // Pasted text may have been wrapped at any space.
            List<Pattern> messages = entry.getArrayOrEmpty("says").toList().stream()
                    .map(says -> Pattern.compile(says.toString().replace(" ", "\\s{1,40}")))
                    .toList();
            UnaryOperator<String> text = key -> Objects.requireNonNull(entry.getString(key), key);
            Finding.Level level = Finding.Level.valueOf(text.apply("level").toUpperCase(Locale.ROOT));
            faults.put(id, new Fault(id, level, text.apply("cause"), text.apply("fix"), messages));
        }
        return faults;
    }

    Optional<Matcher> firstMatch(String text) {
        return messages.stream()
                .map(says -> says.matcher(text))
                .filter(Matcher::find)
                .findFirst();
    }

    /** The first fault that has this among its messages. */
    public static Optional<Fault> toldBy(String message) {
        return ALL.values().stream()
                .filter(fault -> fault.firstMatch(message).isPresent())
                .findFirst();
    }

    public static Finding found(String id, String fact) {
        Fault fault = Objects.requireNonNull(ALL.get(id), id);
        return new Finding(id, fault.level, "", fact, fault.cause, fault.fix, "");
    }
}
