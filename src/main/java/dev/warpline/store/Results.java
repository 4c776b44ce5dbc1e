package dev.warpline.store;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads DuckDB's results a row at a time. {@link Columns} reads numbers in bulk. */
final class Results implements Values {
    private static final Set<Integer> NUMBERS = Set.of(
            Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.DECIMAL, Types.FLOAT, Types.DOUBLE);

    private final ResultSet result;
    private final List<String> names;

    private Results(ResultSet result, List<String> names) {
        this.result = result;
        this.names = names;
    }

    static void forEach(ResultSet result, Consumer<List<Database.Heading>> start, Consumer<Values> handler)
            throws SQLException {
        ResultSetMetaData shape = result.getMetaData();
        List<Database.Heading> headings = new ArrayList<>();
        for (int i = 1; i <= shape.getColumnCount(); i++) {
            boolean isNumber = NUMBERS.contains(shape.getColumnType(i))
                    || shape.getColumnTypeName(i).endsWith("INT");
            headings.add(new Database.Heading(shape.getColumnLabel(i), isNumber));
        }
        start.accept(headings);
        Values row = new Results(
                result, headings.stream().map(Database.Heading::name).toList());
        while (result.next()) {
            handler.accept(row);
        }
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public @Nullable Object value(int column) {
        try {
            Object value = result.getObject(column);
            boolean isPlain =
                    value == null || value instanceof Number || value instanceof Boolean || value instanceof String;
            return isPlain ? value : result.getString(column);
        } catch (SQLException e) {
            throw DuckDb.failure(e);
        }
    }
}
