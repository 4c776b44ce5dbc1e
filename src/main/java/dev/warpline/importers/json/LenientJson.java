package dev.warpline.importers.json;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Limits;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.json.JsonStrings.Place;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Pulls values from JSON as profilers really write it, counting each repair. Valid JSON is read exactly. A library's
 * parser can't serve here: to repair a string one must look past its end.
 */
public final class LenientJson {
    private static final Pattern GROUPED = Pattern.compile("-?[1-9]\\d{0,2}(?:,\\d{3})+(?:\\.\\d+)?");
    private static final Pattern COMMA_DECIMAL = Pattern.compile("-?\\d+,\\d+(?:[eE][-+]?\\d+)?");

    private final JsonInput in;
    private final JsonStrings strings;
    private final Words words = new Words();
    private final TraceBuilder trace;
    /** By depth: whether the container is an object. */
    private final boolean[] isObject = new boolean[Limits.JSON_DEPTH + 1];

    private int depth;
    private boolean needsComma;
    /** Whether commas marked thousands in the last number that could be read only one way. */
    private @Nullable Boolean commaGroups;

    /** The last scalar: a range of the window, unless it is {@link #decoded}. */
    private int from;

    private int to;
    private @Nullable String decoded;
    private boolean absent;

    public LenientJson(InputStream text, String name, TraceBuilder trace) {
        this.trace = trace;
        in = new JsonInput(text, name);
        strings = new JsonStrings(in, this::repaired);
    }

    public String place() {
        return in.place();
    }

    /** The next byte that is not white space or a comment, or -1 at the end. */
    public int peek() throws IOException {
        int position = in.position;
        if (position + 1 < in.limit) {
            // Nearly always it is the next byte, or follows one space.
            int c = in.bytes[position];
            if (c == ' ') {
                c = in.bytes[++position];
            }
            if (c > ' ' && c != '/') {
                in.position = position;
                return c;
            }
        }
        return peekFurther();
    }

    private int peekFurther() throws IOException {
        while (true) {
            byte[] bytes = in.bytes;
            int position = in.position;
            for (int limit = in.limit; position < limit; position++) {
                int c = bytes[position] & 0xff;
                if (c == '\n') {
                    in.line++;
                } else if (c != ' ' && c != '\r' && c != '\t') {
                    break;
                }
            }
            in.position = position;
            int c = in.at(0);
            if (c == '/' ? !skipComment() : !JsonInput.isSpace(c)) {
                return c;
            }
        }
    }

    /** Enters the value if it starts with this bracket, and otherwise passes over it. */
    public boolean enter(char bracket) throws IOException {
        if (peek() != bracket) {
            skip();
            return false;
        }
        if (depth == Limits.JSON_DEPTH) {
            throw in.refusal(
                    "the JSON is nested more than " + Limits.JSON_DEPTH + " deep, which is the limit",
                    "Check that it is a trace, and remove that value.");
        }
        in.position++;
        isObject[++depth] = bracket == '{';
        needsComma = false;
        return true;
    }

    /** The key of the object's next member, whose value must then be read or skipped. Null at its end. */
    public @Nullable String nextKey() throws IOException {
        String key = in.plainKey(needsComma, words);
        if (key == null) {
            return anyKey();
        }
        needsComma = true;
        return key;
    }

    private @Nullable String anyKey() throws IOException {
        if (!hasNext('}', true)) {
            return null;
        }
        if (peek() != '"') {
            throw new BrokenJson(false);
        }
        string(Place.KEY, Set.of());
        String key = token();
        int colon = peek();
        if (colon != ':') {
            throw new BrokenJson(colon < 0);
        }
        in.position++;
        return key;
    }

    public boolean nextElement() throws IOException {
        return hasNext(']', true);
    }

    /** For a list of trace events, which may end in a comma. */
    public boolean nextRecord() throws IOException {
        return hasNext(']', false);
    }

    /** Any scalar as text. Null for null, and for a value that is not a scalar. */
    public @Nullable String text() throws IOException {
        return scalar(Set.of()) ? token() : null;
    }

    /** As {@link #text}, for a value that may be unescaped JSON itself, and whose siblings' keys are known. */
    public @Nullable String textAmong(Set<String> siblings) throws IOException {
        return scalar(siblings) ? token() : null;
    }

    /** A number, quoted or not, times ten to a power of 0 to 3, rounded. {@link Row#NULL} for anything else. */
    public long number(int power) throws IOException {
        long plain = in.plainNumber(power);
        return plain != Row.NULL || !scalar(Set.of()) ? plain : Decimals.scaled(decimal(power == 0), power);
    }

    /** The text of a list of numbers, plain strings and such lists, unparsed. Null for any other value. */
    public @Nullable String plainList() throws IOException {
        int length = peek() == '[' ? in.lengthOfPlainList() : -1;
        if (length < 0) {
            skip();
            return null;
        }
        String text = words.of(in.bytes, in.position, in.position + length);
        in.advance(length);
        return text;
    }

    /** NaN for anything but a number. */
    public double real() throws IOException {
        BigDecimal value = scalar(Set.of()) ? decimal(false) : null;
        return value == null ? Double.NaN : value.doubleValue();
    }

    public void skip() throws IOException {
        if (in.plainNumber(0) == Row.NULL) {
            skipAny();
        }
    }

    private void skipAny() throws IOException {
        int floor = depth;
        do {
            int c = peek();
            if (c == '{' || c == '[') {
                enter((char) c);
            } else {
                scalar(Set.of());
            }
            while (depth > floor && !(isObject[depth] ? nextKey() != null : nextElement())) {
                needsComma = true;
            }
        } while (depth > floor);
    }

    public int depth() {
        return depth;
    }

    /**
     * Passes over damage or foreign text, to the next object that starts with one of these keys, or the list's end.
     *
     * @param newDepth the depth of the list that holds such objects
     * @return whether what was passed over looks like a part of a record
     */
    public boolean skipToRecord(Set<String> firstKeys, int newDepth) throws IOException {
        boolean hadKeys = false;
        int previous = 0;
        for (int c = in.at(0); c >= 0; c = in.at(0)) {
            if (c == '{' && previous != ':' && startsWithKey(firstKeys)) {
                break;
            }
            if (c == '\n' && newDepth > 0 && isBeforeEndOfList()) {
                break;
            }
            hadKeys |= c == ':' && previous == '"';
            previous = JsonInput.isSpace(c) ? previous : c;
            in.advance(1);
        }
        depth = newDepth;
        needsComma = false;
        return hadKeys;
    }

    /**
     * Passes over foreign text, to the next object, or list of objects.
     *
     * @return whether there is one
     */
    public boolean nextDocument() throws IOException {
        peek();
        String place = place();
        boolean foreign = false;
        depth = 0;
        for (int c = peek(); c >= 0; c = peek()) {
            if (c == '{' || c == '[') {
                int next = in.at(in.pastSpace(1));
                if (next < 0 || (c == '{' ? next == '"' : next == '{' || next == ']') || next == '/') {
                    break;
                }
            }
            // Ctrl-Z ends a file that DOS tools have copied.
            foreign |= c != ',' && c != 0x1a;
            in.advance(1);
        }
        if (foreign) {
            trace.lose(Damage.STRAY_TEXT, place);
        }
        return peek() >= 0;
    }

    /** Passes over damage, to just after this key and its colon. */
    public boolean skipToMember(String key) throws IOException {
        String quoted = '"' + key + '"';
        while (in.at(0) >= 0) {
            if (in.startsWith(0, quoted) && in.at(in.pastSpace(quoted.length())) == ':') {
                in.advance(in.pastSpace(quoted.length()) + 1);
                depth = 1;
                return true;
            }
            in.advance(1);
        }
        return false;
    }

    /** The bracket that ends the events stands at the margin, or one step in. Those inside an event stand further in. */
    private boolean isBeforeEndOfList() throws IOException {
        return in.startsWith(1, "]") || in.startsWith(1, "  ]");
    }

    private boolean startsWithKey(Set<String> keys) throws IOException {
        int start = in.pastSpace(1);
        for (String key : keys) {
            if (in.at(start) == '"' && in.startsWith(start + 1, key) && in.at(start + 1 + key.length()) == '"') {
                return true;
            }
        }
        return false;
    }

    private boolean hasNext(char closer, boolean strict) throws IOException {
        int commas = 0;
        int c = peek();
        for (; c == ','; c = peek()) {
            in.position++;
            commas++;
        }
        if (c < 0) {
            if (strict) {
                throw new BrokenJson(true);
            }
            return true;
        }
        int expected = c != closer && needsComma ? 1 : 0;
        if (commas < expected && strict && c != '"') {
            throw new BrokenJson(false);
        }
        if (commas != expected && (strict || (commas < expected && c == '{'))) {
            repaired(Damage.PUNCTUATION);
        }
        needsComma = true;
        if (c == closer) {
            in.position++;
            depth--;
        }
        return c != closer;
    }

    /** Whether there is a value. */
    private boolean scalar(Set<String> siblings) throws IOException {
        int c = peek();
        absent = false;
        if (c == '"') {
            string(isObject[depth] ? Place.MEMBER : Place.ELEMENT, siblings);
        } else if (c == '{' || c == '[') {
            skip();
            return false;
        } else {
            bareWord();
        }
        return !absent;
    }

    private void string(Place place, Set<String> siblings) throws IOException {
        int end = in.endOfPlainText(in.position + 1);
        int quote = end - in.position;
        if (end >= 0 && (isFollowedAsUsual(end, place) || strings.closes(quote, place))) {
            decoded = null;
            from = in.position + 1;
            to = in.position + quote;
            in.position = to + 1;
        } else {
            decoded = strings.read(place, siblings);
        }
    }

    /** The commonest cases of {@link JsonStrings#closes}. */
    private boolean isFollowedAsUsual(int quote, Place place) {
        byte[] bytes = in.bytes;
        if (place != Place.MEMBER) {
            return bytes[quote + 1] == (place == Place.KEY ? ':' : ',');
        }
        int key = bytes[quote + 2] == ' ' ? quote + 3 : quote + 2;
        int keyEnd = bytes[quote + 1] == ',' && bytes[key] == '"' ? in.endOfPlainText(key + 1) : -1;
        return keyEnd >= 0 && bytes[keyEnd + 1] == ':';
    }

    private void bareWord() throws IOException {
        int length = 0;
        int points = 0;
        boolean plain = true;
        for (int c = in.at(0); ; c = in.at(++length)) {
            if (c >= '0' && c <= '9') {
                continue;
            }
            if (c < 0) {
                throw new BrokenJson(true);
            }
            if (c == ',' && length > 0 && isObject[depth] && Character.isDigit(in.at(length + 1))) {
                plain = false;
            } else if (c == ',' || c == '}' || c == ']' || JsonInput.isSpace(c)) {
                break;
            } else if (c == '"' || c == ':' || c == '{' || c == '[') {
                throw new BrokenJson(false);
            } else {
                plain &= c == '.' ? points++ == 0 : c == '-' && length == 0;
            }
        }
        if (length == 0 && !isObject[depth]) {
            throw new BrokenJson(false);
        }
        decoded = null;
        from = in.position;
        in.position += length;
        to = in.position;
        if (!plain || length == 0) {
            oddWord(token());
        }
    }

    private void oddWord(String word) {
        if (word.equals("null")) {
            absent = true;
        } else if (word.indexOf(',') >= 0 && isCommaNumber(word)) {
            repaired(Damage.NUMBER_COMMA);
            learnCommaUse(word);
        } else if (!word.equals("true") && !word.equals("false") && Decimals.parse(word) == null) {
            repaired(Damage.BARE_WORD);
            absent = true;
        }
    }

    private static boolean isCommaNumber(String word) {
        return word.length() < 64
                && (GROUPED.matcher(word).matches()
                        || COMMA_DECIMAL.matcher(word).matches());
    }

    /** Whether the number can be read only one way. */
    private boolean learnCommaUse(String word) {
        boolean grouped = GROUPED.matcher(word).matches();
        if (grouped == COMMA_DECIMAL.matcher(word).matches()) {
            return false;
        }
        commaGroups = grouped;
        return true;
    }

    private @Nullable BigDecimal decimal(boolean whole) {
        String word = token().strip();
        if (word.indexOf(',') < 0 || !isCommaNumber(word)) {
            return Decimals.parse(word);
        }
        boolean clear = learnCommaUse(word);
        if (!clear && !whole && commaGroups == null) {
            throw in.refusal(
                    "the comma in " + word + " may be a decimal mark or may mark thousands",
                    "Record the trace again with LC_ALL=C, or write such numbers with a decimal point.");
        }
        boolean grouped = (!clear && whole) || Boolean.TRUE.equals(commaGroups);
        return Decimals.parse(word.replace(",", grouped ? "" : "."));
    }

    private String token() {
        return decoded != null ? decoded : words.of(in.bytes, from, to);
    }

    private boolean skipComment() throws IOException {
        String end = in.at(1) == '/' ? "\n" : in.at(1) == '*' ? "*/" : null;
        if (end == null) {
            return false;
        }
        repaired(Damage.STRAY_TEXT);
        while (in.at(0) >= 0 && !in.startsWith(0, end)) {
            in.advance(1);
        }
        if (in.at(0) >= 0) {
            in.advance(end.length());
        }
        return true;
    }

    private void repaired(Damage kind) {
        trace.lose(kind, trace.hasLost(kind) ? "" : in.place());
    }
}
