package dev.warpline.store.parquet;

import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of one column, waiting to be written. Every type is held as a long; text as its dictionary index. */
final class ColumnValues {
    /** Parquet's physical types, with its numbers for them. */
    enum Type {
        BOOLEAN(0),
        INT64(2),
        DOUBLE(5),
        TEXT(6);

        final int code;

        Type(int code) {
            this.code = code;
        }
    }

    final String name;
    final Type type;
    final List<String> texts = new ArrayList<>();
    long[] values = new long[16];
    long textLength;

    private final Field field;
    private final Map<String, Integer> textIndexes = new HashMap<>();
    private int count;
    private @Nullable String lastText;

    ColumnValues(Table.Column column) {
        name = column.name();
        field = column.field();
        field.setAccessible(true);
        type = switch (column.sqlType()) {
            case "BIGINT" -> Type.INT64;
            case "DOUBLE" -> Type.DOUBLE;
            case "BOOLEAN" -> Type.BOOLEAN;
            default -> Type.TEXT;
        };
    }

    /** Takes a row and adds its field to this column. */
    MethodHandle adder() {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodHandle add =
                    lookup.findVirtual(ColumnValues.class, "add", MethodType.methodType(void.class, field.getType()));
            return MethodHandles.filterArguments(add.bindTo(this), 0, lookup.unreflectGetter(field));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    void add(long value) {
        if (count == values.length) {
            values = Arrays.copyOf(values, count * 2);
        }
        values[count++] = value;
    }

    void add(boolean value) {
        add(value ? 1L : 0L);
    }

    /** Adding zero turns -0.0, whose bits are those of NULL, into 0.0. */
    void add(double value) {
        add(Double.doubleToLongBits(value + 0.0));
    }

    /** A text is mostly the very same object as in the row before. */
    @SuppressWarnings("ReferenceEquality")
    void add(@Nullable String text) {
        add(text == null ? Row.NULL : text == lastText ? values[count - 1] : indexOf(text));
        lastText = text;
    }

    private long indexOf(String text) {
        Integer index = textIndexes.get(text);
        if (index == null) {
            index = texts.size();
            texts.add(text);
            textIndexes.put(text, index);
            textLength += text.length();
        }
        return index;
    }

    void clear() {
        count = 0;
        lastText = null;
        texts.clear();
        textIndexes.clear();
        textLength = 0;
    }
}
