package dev.warpline.store;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** The small JSON files of a trace: one object of text and whole numbers. */
public final class FlatJson {
    private static final JsonFactory JSON = new JsonFactory();
    private static final long MAX_BYTES = 1 << 20;

    private FlatJson() {}

    /** Every value comes back as text. Nested values, which a later version may add, are passed over. */
    public static Map<String, String> read(Path file) throws IOException {
        if (Files.size(file) > MAX_BYTES) {
            throw new IOException("it is larger than 1 MiB");
        }
        Map<String, String> values = new TreeMap<>();
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), Files.readAllBytes(file))) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new IOException("it holds no JSON object");
            }
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                if (parser.nextToken().isScalarValue()) {
                    values.put(name, parser.getString());
                }
                parser.skipChildren();
            }
        } catch (JacksonException e) {
            throw new IOException("it is not valid JSON", e);
        }
        return values;
    }

    public static void write(Path file, Map<String, ?> values) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(ObjectWriteContext.empty(), text)) {
            json.writeStartObject();
            new TreeMap<>(values).forEach((name, value) -> {
                if (value instanceof Number number) {
                    json.writeNumberProperty(name, number.longValue());
                } else {
                    json.writeStringProperty(name, value.toString());
                }
            });
            json.writeEndObject();
        }
        text.write('\n');
        Folders.replace(file, path -> Files.write(path, text.toByteArray()));
    }
}
