package dev.warpline.doctor;

import dev.warpline.system.Resources;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.tomlj.TomlTable;

/** Printed text as its programs worded it: without colours, loggers' prefixes and empty lines. */
final class Log {
    private static final TomlTable RULES = Resources.toml(Log.class, "logs.toml");
    private static final Pattern PREFIXES = Pattern.compile("(?:(?:" + anyOf("prefixes") + ") ?){1,8}");
    private static final Pattern HARMLESS = Pattern.compile(anyOf("harmless"));
    private static final Pattern SURVIVED = Pattern.compile(anyOf("survived"));
    private static final Pattern IGNORED = Pattern.compile(anyOf("ignored_tracebacks"));
    private static final Pattern TRACEBACK_END = Pattern.compile("\\w(?:Error|Exception|Interrupt|Exit)(?:: |$)");
    private static final Pattern BELOW_ERROR = Pattern.compile(anyOf("below_error"));

    /** Also as they arrive in a paste, which loses the escape character or spells it out. */
    private static final Pattern COLOURS =
            Pattern.compile("(?:\033|\ufffd|\u241b|\\^\\[|\\\\x1b|\\\\u001b|\\\\033)\\[[\\d;?]{0,20}[A-Za-z]"
                    + "|\\[\\d{1,2}(?:;\\d{1,3}){0,4}m(?![\\w]{0,2}\\])");

    /** With the borders of the boxes that some libraries draw around an error. */
    private static final Pattern SPACES = Pattern.compile("[\\h│┃║]{2,}|[\\h│┃║&&[^ ]]");

    private static final Pattern NOT_LETTERS = Pattern.compile("[^a-z]+");

    private static final int MIN_WRAP_COLUMNS = 40;
    private static final int MAX_WRAP_COLUMNS = 400;
    private static final int MAX_HEAD_LETTERS = 500;
    private static final int MAX_TRACEBACK_LINES = 60;
    private static final int QUOTED_LETTERS = 160;

    /** The lines, each ended by a newline, with single spaces between words. */
    final String text;

    /** As long as {@link #text}. */
    private final String lowerCase;

    /** Each word once. Long logs repeat themselves, so this soon tells what one lacks. */
    private final String vocabulary;

    private final List<Line> lines = new ArrayList<>();
    private final int[] starts;

    /** @param whole the line with its prefixes */
    record Line(int number, String whole) {
        /** A logger marked it as a warning or less. */
        boolean isBelowError() {
            return BELOW_ERROR.matcher(head()).find();
        }

        boolean isHarmless() {
            return HARMLESS.matcher(head()).find();
        }

        /** It tells of an error that the program caught, and went on. */
        boolean wasSurvived() {
            return SURVIVED.matcher(head()).find();
        }

        private String head() {
            return whole.substring(0, Math.min(whole.length(), MAX_HEAD_LETTERS));
        }
    }

    Log(String printed) {
        String plain = COLOURS.matcher(printed)
                .replaceAll("")
                .replace('‘', '\'')
                .replace('’', '\'')
                .replace('“', '"')
                .replace('”', '"')
                .replace('İ', 'I');
        List<String> raw = plain.lines().toList();
        int next = 0;
        while (next < raw.size()) {
            add(next + 1, raw.get(next));
            next = endOfIgnoredTraceback(raw, next) + 1;
        }
        addUnwrapped(raw);
        starts = new int[lines.size()];
        StringBuilder all = new StringBuilder();
        for (int i = 0; i < starts.length; i++) {
            starts[i] = all.length();
            String whole = lines.get(i).whole;
            Matcher prefixes = PREFIXES.matcher(whole);
            String words = whole.substring(prefixes.lookingAt() ? prefixes.end() : 0);
            all.append(words).append(words.isEmpty() ? "" : "\n");
        }
        text = all.toString();
        lowerCase = text.toLowerCase(Locale.ROOT);
        vocabulary = NOT_LETTERS.splitAsStream(lowerCase).distinct().collect(Collectors.joining(" "));
    }

    private static String anyOf(String key) {
        return RULES.getArrayOrEmpty(key).toList().stream().map(String::valueOf).collect(Collectors.joining("|"));
    }

    /** The last line of the traceback that this line introduces as harmless, or else this line. */
    private static int endOfIgnoredTraceback(List<String> raw, int line) {
        if (line + 1 < raw.size()
                && raw.get(line + 1).contains("Traceback")
                && IGNORED.matcher(raw.get(line)).find()) {
            for (int last = line + 2; last < Math.min(raw.size(), line + MAX_TRACEBACK_LINES); last++) {
                if (TRACEBACK_END.matcher(raw.get(last)).find()) {
                    return last;
                }
            }
        }
        return line;
    }

    private void add(int number, String line) {
        if (!line.isBlank()) {
            lines.add(new Line(number, SPACES.matcher(line).replaceAll(" ").strip()));
        }
    }

    /** A terminal cuts lines in mid-word. They are then the longest, and are added once more, joined. */
    private void addUnwrapped(List<String> raw) {
        int width = raw.stream().mapToInt(String::length).max().orElse(0);
        if (width < MIN_WRAP_COLUMNS || width > MAX_WRAP_COLUMNS) {
            return;
        }
        int first = 0;
        for (int last = 0; last < raw.size(); last++) {
            if (raw.get(last).length() < width || last == raw.size() - 1) {
                if (last > first) {
                    add(first + 1, String.join("", raw.subList(first, last + 1)));
                }
                first = last + 1;
            }
        }
    }

    /** The offset by which each of these lower-case words has been seen since {@code from}, or -1. */
    int firstWithAll(List<String> words, int from) {
        if (from == 0 && !words.stream().allMatch(vocabulary::contains)) {
            return -1;
        }
        int last = from;
        for (String word : words) {
            int at = lowerCase.indexOf(word, from);
            if (at < 0) {
                return -1;
            }
            last = Math.max(last, at);
        }
        return last;
    }

    Line lineAt(int offset) {
        int found = Arrays.binarySearch(starts, offset);
        int index = found < 0 ? -found - 2 : found;
        // A line of prefixes alone takes no room.
        while (index + 1 < starts.length && starts[index + 1] == starts[index]) {
            index++;
        }
        return lines.get(index);
    }

    /** This part of the text, with the words near it in its lines. */
    String quote(int start, int end) {
        int lineStart = text.lastIndexOf('\n', start) + 1;
        int lineEnd = text.indexOf('\n', end - 1);
        int from = Math.max(lineStart, start - QUOTED_LETTERS);
        int to = Math.min(lineEnd, end + QUOTED_LETTERS);
        return (from > lineStart ? "…" : "") + text.substring(from, to).replace('\n', ' ') + (to < lineEnd ? "…" : "");
    }
}
