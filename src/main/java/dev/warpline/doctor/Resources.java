package dev.warpline.doctor;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.tomlj.Toml;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/** The doctor's tables and test programs. */
final class Resources {
    private Resources() {}

    static String text(String name) {
        try (InputStream in = Objects.requireNonNull(Resources.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static TomlTable table(String name) {
        TomlParseResult table = Toml.parse(text(name));
        if (table.hasErrors()) {
            throw new IllegalStateException(name + ": " + table.errors());
        }
        return table;
    }

    static String textIn(TomlTable table, String key) {
        return Objects.requireNonNull(table.getString(List.of(key)));
    }
}
