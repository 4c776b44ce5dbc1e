package dev.warpline.store;

import dev.warpline.system.Words;
import dev.warpline.trace.Row;
import dev.warpline.trace.Table;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/** A record's components as columns. An enum is its name in lower case, and {@link Row#NULL} is NULL. */
final class RecordColumns {
    private static final ClassValue<RecordColumns> KNOWN = new ClassValue<>() {
        @Override
        protected RecordColumns computeValue(Class<?> type) {
            return new RecordColumns(type);
        }
    };

    private final Constructor<?> constructor;
    private final Method[] accessors;
    private final List<String> names;

    private RecordColumns(Class<?> type) {
        accessors = Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getAccessor)
                .toArray(Method[]::new);
        names = Arrays.stream(accessors)
                .map(accessor -> Table.columnName(accessor.getName()))
                .toList();
        try {
            constructor = type.getDeclaredConstructor(
                    Arrays.stream(accessors).map(Method::getReturnType).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(e);
        }
        constructor.setAccessible(true);
        AccessibleObject.setAccessible(accessors, true);
    }

    static RecordColumns of(Class<?> type) {
        return KNOWN.get(type);
    }

    /** For CREATE TABLE. */
    String definitions() {
        List<String> columns = new ArrayList<>();
        for (int i = 0; i < accessors.length; i++) {
            columns.add('"' + names.get(i) + "\" " + Table.sqlType(accessors[i].getReturnType()));
        }
        return String.join(", ", columns);
    }

    Object read(Values row) {
        @Nullable Object[] values = new Object[accessors.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = read(row, row.column(names.get(i)), accessors[i].getReturnType());
        }
        try {
            return constructor.newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static @Nullable Object read(Values row, int column, Class<?> type) {
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants())
                    .filter(constant -> ((Enum<?>) constant).name().equalsIgnoreCase(row.text(column)))
                    .findFirst()
                    .orElse(null);
        }
        return switch (type.getSimpleName()) {
            case "long" -> row.number(column);
            case "int" -> (int) row.numberOrZero(column);
            case "double" -> row.real(column);
            case "boolean" -> row.flag(column);
            default -> row.text(column);
        };
    }

    Values valuesOf(Record row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Method accessor : accessors) {
            values.add(valueOf(accessor, row));
        }
        return Values.of(names, values);
    }

    void append(Record row, DuckDBAppender appender) throws SQLException {
        appender.beginRow();
        for (Method accessor : accessors) {
            switch (valueOf(accessor, row)) {
                case null -> appender.appendNull();
                case Double real -> appender.append(real);
                case Number number -> appender.append(number.longValue());
                case Boolean flag -> appender.append(flag);
                case Object text -> appender.append(text.toString());
            }
        }
        appender.endRow();
    }

    private static @Nullable Object valueOf(Method accessor, Record row) {
        try {
            return switch (accessor.invoke(row)) {
                case null -> null;
                case Long number when number == Row.NULL -> null;
                case Enum<?> constant -> Words.of(constant);
                case Object value -> value;
            };
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
