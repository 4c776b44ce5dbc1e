package dev.warpline.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Aligned columns that fit a width. The first rows set the layout, so that any number can stream through. */
final class TableOutput implements Output {
    private static final int MEASURED_ROWS = 2000;
    private static final int GAP = 2;
    private static final int COMFORTABLE_TEXT = 28;
    private static final int NARROWEST_TEXT = 8;

    private final List<Column> columns;
    private final Terminal terminal;
    private final int room;
    private final String indent;
    private final List<List<String>> held = new ArrayList<>();
    private final List<Integer> shown = new ArrayList<>();
    private int @Nullable [] widths;

    /** @param room the width to fit, or 0 for any */
    TableOutput(List<Column> columns, Terminal terminal, int room, String indent) {
        this.columns = columns;
        this.terminal = terminal;
        this.room = room == 0 ? Integer.MAX_VALUE : room - indent.length();
        this.indent = indent;
    }

    @Override
    public void row(List<? extends @Nullable Object> values) {
        List<String> cells = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            cells.add(
                    columns.get(i).title().isEmpty()
                            ? ""
                            : columns.get(i).unit().show(values.get(i)));
        }
        if (widths != null) {
            terminal.out().println(line(cells, widths));
        } else {
            held.add(cells);
            if (held.size() == MEASURED_ROWS) {
                release(false);
            }
        }
    }

    @Override
    public void end() {
        if (widths == null) {
            release(true);
        }
    }

    private void release(boolean sawAll) {
        List<String> titles =
                columns.stream().map(column -> Text.safe(column.title())).toList();
        int[] measured = new int[columns.size()];
        for (int i = 0; i < columns.size(); i++) {
            boolean hasValues = !columns.get(i).optional() || !sawAll;
            measured[i] = Text.width(titles.get(i));
            for (List<String> cells : held) {
                measured[i] = Math.max(measured[i], Text.width(cells.get(i)));
                hasValues |= !cells.get(i).equals("-") && !cells.get(i).equals("0");
            }
            if (hasValues && !titles.get(i).isEmpty()) {
                shown.add(i);
            }
        }
        squeeze(measured);
        widths = measured;
        terminal.out().println(terminal.dim(line(titles, measured)));
        held.forEach(cells -> terminal.out().println(line(cells, measured)));
        held.clear();
    }

    /** Long text gives way first, then optional columns from the right, then text again. Numbers are never cut. */
    private void squeeze(int[] sizes) {
        for (int place = shown.size() - 1; place >= 0 && total(sizes, COMFORTABLE_TEXT) > room; place--) {
            if (columns.get(shown.get(place)).optional()) {
                shown.remove(place);
            }
        }
        int limit = Math.min(room, Arrays.stream(sizes).max().orElse(0));
        while (limit > NARROWEST_TEXT && total(sizes, limit) > room) {
            limit--;
        }
        for (int i : shown) {
            sizes[i] = widthOf(i, sizes, limit);
        }
    }

    private int widthOf(int column, int[] sizes, int textLimit) {
        return columns.get(column).unit().isText() ? Math.min(sizes[column], textLimit) : sizes[column];
    }

    private long total(int[] sizes, int textLimit) {
        return shown.stream().mapToLong(i -> widthOf(i, sizes, textLimit) + GAP).sum() - GAP;
    }

    private String line(List<String> cells, int[] sizes) {
        StringBuilder line = new StringBuilder(indent);
        for (int i : shown) {
            Unit unit = columns.get(i).unit();
            boolean cut = unit.isText() && room != Integer.MAX_VALUE;
            String cell = cut ? Text.fit(cells.get(i), sizes[i], unit == Unit.PLACE) : cells.get(i);
            line.append(Text.pad(cell, sizes[i], !unit.isText())).append(" ".repeat(GAP));
        }
        return line.toString().stripTrailing();
    }
}
