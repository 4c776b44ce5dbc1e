package dev.warpline.view;

import java.math.BigInteger;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.jr.ob.JSON;
import tools.jackson.jr.ob.JacksonJrExtension;
import tools.jackson.jr.ob.api.ExtensionContext;
import tools.jackson.jr.ob.api.ReaderWriterModifier;
import tools.jackson.jr.ob.api.ValueWriter;
import tools.jackson.jr.ob.impl.JSONWriter;

/**
 * JSON as the page reads it: enums in lower case, and integers that JavaScript would round as text. What is named {@code
 * isThis} is left out, even a record's component.
 */
final class Json {
    private static final double MAX_EXACT = (1L << 53) - 1;
    private static final JSON BINDING = JSON.builder()
            .enable(JSON.Feature.WRITE_NULL_PROPERTIES)
            .disable(JSON.Feature.USE_IS_GETTERS, JSON.Feature.USE_FIELDS)
            .register(new JacksonJrExtension() {
                @Override
                protected void register(ExtensionContext context) {
                    context.appendModifier(new Scalars());
                }
            })
            .build();

    private Json() {}

    static byte[] of(Object response) {
        return BINDING.asBytes(response);
    }

    private static final class Scalars extends ReaderWriterModifier implements ValueWriter {
        @Override
        public @Nullable ValueWriter overrideStandardValueWriter(JSONWriter context, Class<?> type, int standard) {
            return type.isEnum() || type == long.class || type == Long.class || type == BigInteger.class ? this : null;
        }

        @Override
        public void writeValue(JSONWriter context, JsonGenerator json, Object value) {
            if (value instanceof Enum<?> constant) {
                json.writeString(constant.name().toLowerCase(Locale.ROOT));
            } else if (Math.abs(((Number) value).doubleValue()) > MAX_EXACT) {
                json.writeString(value.toString());
            } else {
                json.writeNumber(value.toString());
            }
        }

        @Override
        public Class<?> valueType() {
            return Object.class;
        }
    }
}
