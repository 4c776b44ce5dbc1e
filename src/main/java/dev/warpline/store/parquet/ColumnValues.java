package dev.warpline.store.parquet;

import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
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

    void set(int index, Row row) {
        if (index == values.length) {
            values = Arrays.copyOf(values, index * 2);
        }
        try {
            values[index] = switch (type) {
                case INT64 -> field.getLong(row);
                case TEXT -> indexOf((String) field.get(row));
                case BOOLEAN -> field.getBoolean(row) ? 1 : 0;
                // Adding zero turns -0.0, whose bits are those of NULL, into 0.0.
                case DOUBLE -> Double.doubleToLongBits(field.getDouble(row) + 0.0);
            };
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private long indexOf(@Nullable String text) {
        if (text == null) {
            return Row.NULL;
        }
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
        texts.clear();
        textIndexes.clear();
        textLength = 0;
    }
}
