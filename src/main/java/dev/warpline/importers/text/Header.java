package dev.warpline.importers.text;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.text.Lines.Line;
import dev.warpline.system.Problem;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The line that names a table's columns, as a profiler wrote it or a spreadsheet saved it again. Columns are asked for
 * in lower case, by their letters and digits alone.
 */
final class Header {
    private static final String SEPARATORS = ",;\t|";
    /** Nsight Compute's raw page has thousands of columns. */
    private static final int MAX_LENGTH = 1 << 20;

    private static final Pattern NOT_A_LETTER = Pattern.compile("[^a-z0-9]");

    private final char separator;
    /** A spreadsheet that expected another separator took each line for one cell, and quoted it. */
    private final boolean wrapped;

    private final Map<String, Integer> columns = new HashMap<>();
    private final Map<String, String> spellings = new LinkedHashMap<>();
    private final NumberStyle style = new NumberStyle();
    private int width;

    private Header(String text, char separator, boolean wrapped) {
        this.separator = separator;
        this.wrapped = wrapped;
        List<String> names = split(text).cells();
        for (int i = 0; i < names.size(); i++) {
            if (!names.get(i).isEmpty()) {
                columns.putIfAbsent(key(names.get(i)), i);
                spellings.putIfAbsent(key(names.get(i)), names.get(i));
                width = i + 1;
            }
        }
    }

    /** Null unless the line names all these columns. */
    static @Nullable Header of(String line, List<String> required) {
        if (line.length() > MAX_LENGTH || !line.toLowerCase(Locale.ROOT).contains(hint(required))) {
            return null;
        }
        for (int i = 0; i < 2 * SEPARATORS.length(); i++) {
            Header header = new Header(line, SEPARATORS.charAt(i % SEPARATORS.length()), i >= SEPARATORS.length());
            if (header.columns.keySet().containsAll(required)) {
                return header;
            }
        }
        return null;
    }

    /** Few rows hold it, and a header does however its words are joined. */
    private static String hint(List<String> required) {
        return required.getFirst().substring(0, 3);
    }

    static boolean isIn(String text, List<String> required) {
        return text.lines().anyMatch(line -> of(Line.of(line, 0, true).text(), required) != null);
    }

    static String key(String name) {
        return NOT_A_LETTER.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("");
    }

    boolean has(String column) {
        return columns.containsKey(column);
    }

    /** Each column, and how the file writes it. */
    Map<String, String> spellings() {
        return spellings;
    }

    /** Starts the table whose header is this line, learning the decimal mark from the rows that follow. */
    void begin(Line own, Lines lines, TraceBuilder trace) throws IOException {
        if (split(own.text()).cells().stream().anyMatch(name -> Decimals.parse(name) != null)) {
            // The first row has run into the header.
            trace.lose(Damage.BAD_RECORD, own.place());
        }
        for (Line line : lines.ahead()) {
            List<String> cells = split(line.text()).cells();
            if (cells.size() > 1 && 2 * cells.size() >= width) {
                cells.forEach(style::learn);
            }
        }
    }

    Cells row(Line line, Lines lines) {
        return new Cells(line, lines, split(line.text()));
    }

    private Csv split(String line) {
        String text =
                wrapped ? Csv.split(line, separator == ',' ? ';' : ',').cells().getFirst() : line;
        return Csv.split(text, separator);
    }

    /** One line below the header. */
    final class Cells {
        final Line line;

        private final Lines lines;
        private final boolean closed;
        private List<String> cells;

        private Cells(Line line, Lines lines, Csv csv) {
            this.line = line;
            this.lines = lines;
            cells = csv.cells();
            closed = csv.closed();
        }

        boolean isBlank() {
            return cells.stream().allMatch(String::isEmpty);
        }

        /** It has a cell for each column, and nothing beyond. */
        boolean isWhole() {
            return cells.size() >= width && fits();
        }

        boolean fits() {
            return closed && cells.stream().skip(width).allMatch(String::isEmpty);
        }

        /** Whether it is enough like a row that to pass over it in silence could hide a loss. */
        boolean resemblesRow() {
            return !isBlank() && 2 * cells.size() > width;
        }

        boolean reaches(String column) {
            return columns.getOrDefault(column, cells.size()) < cells.size();
        }

        boolean isLast(String column) {
            return columns.getOrDefault(column, -1) == cells.size() - 1;
        }

        /** Joins the halves of numbers that were printed with a decimal comma and so many decimals, if then it fits. */
        boolean repairDecimalCommas(int decimals) {
            List<String> joined = new ArrayList<>();
            for (String cell : cells) {
                boolean fraction = cell.length() == decimals && Decimals.isDigits(cell) && joined.size() < width;
                if (fraction && !joined.isEmpty() && Decimals.isDigits(joined.getLast())) {
                    joined.add(joined.removeLast() + "." + cell);
                } else {
                    joined.add(cell);
                }
            }
            if (separator == ',' && joined.size() == width) {
                cells = joined;
            }
            return isWhole();
        }

        /** Empty where there is no such column or cell. */
        String text(String column) {
            int index = columns.getOrDefault(column, cells.size());
            return index < cells.size() ? cells.get(index) : "";
        }

        @Nullable
        BigDecimal decimal(String column) {
            return number(column, false);
        }

        /** For a writer that never prints three decimals, so that a doubtful 1.234 is 1234. */
        @Nullable
        BigDecimal grouped(String column) {
            return number(column, true);
        }

        /** {@link Row#NULL} for anything but a number. */
        long whole(String column) {
            return Decimals.scaled(number(column, true), 0);
        }

        /** The columns whose names are this with x, y and z after it, as far as there are any. */
        long[] axes(String prefix) {
            return "xyz"
                    .chars()
                    .mapToObj(axis -> prefix + (char) axis)
                    .filter(Header.this::has)
                    .mapToLong(this::whole)
                    .toArray();
        }

        Problem refusal(String fact, String fix) {
            return lines.refusal(line.number(), fact, fix);
        }

        private @Nullable BigDecimal number(String column, boolean whole) {
            String text = text(column);
            return text.isEmpty()
                    ? null
                    : style.parse(
                            text,
                            whole,
                            () -> refusal(
                                    "the marks in " + text + " may be decimal marks or may mark thousands",
                                    "Use the file as the profiler wrote it, or save it with decimal points and no grouping."));
        }
    }
}
