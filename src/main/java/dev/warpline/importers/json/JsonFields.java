package dev.warpline.importers.json;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Reads a small object whole. */
public final class JsonFields {
    private static final int MAX_FIELDS = 1000;
    private static final int MAX_KEY_LENGTH = 256;

    private JsonFields() {}

    /** The scalars of the next value by their paths, such as {@code grid_size.x}. Lists are passed over. */
    public static Map<String, String> of(LenientJson json) throws IOException {
        Map<String, String> fields = new HashMap<>();
        add(json, "", fields);
        return fields;
    }

    private static void add(LenientJson json, String prefix, Map<String, String> fields) throws IOException {
        if (!json.enter('{')) {
            return;
        }
        for (String key = json.nextKey(); key != null; key = json.nextKey()) {
            if (fields.size() == MAX_FIELDS || prefix.length() + key.length() > MAX_KEY_LENGTH) {
                json.skip();
            } else if (json.peek() == '{') {
                add(json, prefix + key + ".", fields);
            } else {
                String value = json.text();
                String earlier = value == null ? null : fields.put(prefix.concat(key), value);
                // A key with two values shows two objects that have run together.
                if (earlier != null && !earlier.equals(value)) {
                    throw new BrokenJson(false);
                }
            }
        }
    }
}
