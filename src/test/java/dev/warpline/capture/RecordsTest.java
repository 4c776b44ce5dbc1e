package dev.warpline.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The C and Java sides of the capture agree. */
class RecordsTest {
    private static final Pattern CONSTANT = Pattern.compile("CONSTANT\\((\\w+), (\\w+)\\)");
    private static final Pattern RECORD = Pattern.compile("RECORD\\((\\d+), (\\w+),((?:\\s*FIELD\\(\\w+\\))*)");
    private static final Pattern FIELD = Pattern.compile("FIELD\\((\\w+)\\)");

    @Test
    void javaHasTheLayoutsOfTheDefinition() throws IOException, IllegalAccessException {
        String definition = Files.readString(Path.of("agent/capture/records.def"));
        Map<String, Long> defined = new TreeMap<>();
        CONSTANT.matcher(definition).results().forEach(it -> defined.put(it.group(1), Long.decode(it.group(2))));
        for (MatchResult record : RECORD.matcher(definition).results().toList()) {
            String prefix = record.group(2).replace("_", "") + "record.";
            defined.put(prefix + "KIND", Long.valueOf(record.group(1)));
            long word = 2;
            for (MatchResult field : FIELD.matcher(record.group(3)).results().toList()) {
                defined.put(prefix + field.group(1).toUpperCase(Locale.ROOT), word++);
            }
            defined.put(prefix + "TAIL", word);
        }
        Map<String, Long> java = new TreeMap<>();
        addConstants(java, "", Records.class);
        for (Class<?> record : Records.class.getDeclaredClasses()) {
            addConstants(java, record.getSimpleName().toLowerCase(Locale.ROOT) + ".", record);
        }
        assertThat(java).isEqualTo(defined);
    }

    private static void addConstants(Map<String, Long> to, String prefix, Class<?> owner)
            throws IllegalAccessException {
        for (Field field : owner.getDeclaredFields()) {
            if (field.getType().isPrimitive()) {
                to.put(prefix + field.getName(), field.getLong(null));
            }
        }
    }
}
