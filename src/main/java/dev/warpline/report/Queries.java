package dev.warpline.report;

import dev.warpline.store.Database;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Shows the result of any SQL. */
public final class Queries {
    private static final Set<Integer> NUMBERS = Set.of(
            Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.DECIMAL, Types.FLOAT, Types.DOUBLE);

    private Queries() {}

    public static void print(Database database, String sql, Output.Format format, Terminal terminal) {
        database.defineAll();
        database.query(sql, result -> {
            List<Column> columns = columns(result);
            Output output = format.open(columns, terminal);
            while (result.next()) {
                output.row(Database.values(result, columns.size()));
            }
            output.end();
            return true;
        });
    }

    public static List<Column> columns(ResultSet result) throws SQLException {
        ResultSetMetaData shape = result.getMetaData();
        List<Column> columns = new ArrayList<>();
        for (int i = 1; i <= shape.getColumnCount(); i++) {
            boolean isNumber = NUMBERS.contains(shape.getColumnType(i))
                    || shape.getColumnTypeName(i).endsWith("INT");
            columns.add(Column.of(shape.getColumnLabel(i), shape.getColumnLabel(i), isNumber ? Unit.ID : Unit.TEXT));
        }
        return columns;
    }
}
