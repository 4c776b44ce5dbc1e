package dev.warpline.record.settings;

import dev.warpline.record.RecordOptions;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One setting: a field of {@link RecordOptions} that has a {@link Flag}. */
public record Key(Field field, Flag flag) {
    public static final List<Key> ALL = Arrays.stream(RecordOptions.class.getDeclaredFields())
            .filter(field -> field.isAnnotationPresent(Flag.class))
            .map(field -> new Key(field, field.getAnnotation(Flag.class)))
            .toList();

    static Optional<Key> named(String name) {
        return ALL.stream().filter(key -> key.name().equals(name)).findFirst();
    }

    /** Every name that a file may use. */
    static List<String> names() {
        List<String> names = new ArrayList<>(List.of(Assignment.PRESET, "env"));
        for (Key key : ALL) {
            names.add(key.name());
            if (key.flag.kind() == Kind.SWITCH) {
                names.add("no-" + key.name());
            }
        }
        return names;
    }

    static String variableOf(String name) {
        return "WARPLINE_" + name.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    public String name() {
        return flag.name();
    }

    /** What stands for its value in a list of flags. */
    public String label() {
        return flag.choices().length > 0 ? String.join("|", flag.choices()) : flag.kind().label;
    }

    public @Nullable Object defaultValue() {
        try {
            return field.get(new RecordOptions());
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    Object parse(String text) {
        Object value = flag.kind().parse(text);
        if (value instanceof Number number
                && ((!flag.min().isEmpty() && number.longValue() < bound(flag.min()))
                        || (!flag.max().isEmpty() && number.longValue() > bound(flag.max())))) {
            throw new IllegalArgumentException(text + " is out of range");
        }
        for (String item : flag.choices().length == 0 || text.isEmpty() ? new String[0] : text.split(",", -1)) {
            if (!List.of(flag.choices()).contains(item)) {
                throw new IllegalArgumentException("'" + item + "' is not known");
            }
        }
        return value;
    }

    /** What to give, for an error's last line. */
    String expectation() {
        if (flag.choices().length > 0) {
            return "Choose from " + String.join(", ", flag.choices()) + ".";
        }
        if (!flag.min().isEmpty()) {
            return "Give " + flag.min() + (flag.max().isEmpty() ? " or more." : " to " + flag.max() + ".");
        }
        return switch (flag.kind()) {
            case SWITCH, ON_OFF -> "Give true or false (on and off, yes and no, 1 and 0 work too).";
            default -> "It means: " + flag.help();
        };
    }

    void set(RecordOptions options, Object value) {
        try {
            field.set(options, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private long bound(String text) {
        return ((Number) flag.kind().parse(text)).longValue();
    }
}
