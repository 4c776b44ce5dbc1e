package dev.warpline.view;

import dev.warpline.system.Words;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.jr.ob.JSON;
import tools.jackson.jr.ob.JacksonJrExtension;
import tools.jackson.jr.ob.api.ExtensionContext;
import tools.jackson.jr.ob.api.ReaderWriterModifier;
import tools.jackson.jr.ob.api.ReaderWriterProvider;
import tools.jackson.jr.ob.api.ValueWriter;
import tools.jackson.jr.ob.impl.JSONWriter;

/** JSON as the page reads it: records by their components, enums in lower case, and integers that JavaScript would round as text. */
final class Json {
    private static final double MAX_EXACT = (1L << 53) - 1;
    private static final JSON BINDING = JSON.builder()
            .enable(JSON.Feature.WRITE_NULL_PROPERTIES)
            .register(new JacksonJrExtension() {
                @Override
                protected void register(ExtensionContext context) {
                    context.appendModifier(new Scalars());
                    context.appendProvider(new ReaderWriterProvider() {
                        @Override
                        public @Nullable ValueWriter findValueWriter(JSONWriter writer, Class<?> type) {
                            return type.isRecord() ? new Components(type) : null;
                        }
                    });
                }
            })
            .build();

    private Json() {}

    static byte[] of(Object response) {
        return BINDING.asBytes(response);
    }

    /** The library's own writer takes a component named {@code isThis} for the getter of another. */
    private static final class Components implements ValueWriter {
        private final Method[] accessors;

        Components(Class<?> type) {
            accessors = Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getAccessor)
                    .toArray(Method[]::new);
            AccessibleObject.setAccessible(accessors, true);
        }

        @Override
        public void writeValue(JSONWriter context, JsonGenerator json, Object value) {
            json.writeStartObject();
            for (Method accessor : accessors) {
                json.writeName(accessor.getName());
                try {
                    context.writeValue(accessor.invoke(value));
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            }
            json.writeEndObject();
        }

        @Override
        public Class<?> valueType() {
            return Record.class;
        }
    }

    private static final class Scalars extends ReaderWriterModifier implements ValueWriter {
        @Override
        public @Nullable ValueWriter overrideStandardValueWriter(JSONWriter context, Class<?> type, int standard) {
            return type.isEnum() || type == long.class || type == Long.class || type == BigInteger.class ? this : null;
        }

        @Override
        public void writeValue(JSONWriter context, JsonGenerator json, Object value) {
            if (value instanceof Enum<?> constant) {
                json.writeString(Words.of(constant));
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
