package dev.warpline.system;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.stream.Stream;
import org.tomlj.Toml;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/** Text files in Warpline's jar. */
public final class Resources {
    private Resources() {}

    /** The file of this name beside the class. */
    public static String text(Class<?> owner, String name) {
        try (InputStream in = Objects.requireNonNull(owner.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Of a table in plain text, without its empty lines and {@code #} comments. */
    public static Stream<String> lines(Class<?> owner, String name) {
        return text(owner, name).lines().filter(line -> !line.isBlank() && !line.startsWith("#"));
    }

    public static TomlTable toml(Class<?> owner, String name) {
        TomlParseResult table = Toml.parse(text(owner, name));
        if (table.hasErrors()) {
            throw new IllegalStateException(name + ": " + table.errors());
        }
        return table;
    }
}
