package dev.warpline.symbols;

import java.util.ArrayList;
import java.util.List;

/**
 * The scopes and template arguments of a demangled name, in the notation of c++filt, LLVM, Nsight Systems or nvprof.
 * Tolerant, since profilers cut long names short. Arguments stay text until someone outlines them in turn.
 */
record NameOutline(List<Part> parts) {
    /** One of the names between "::". It is a function where parameters follow it. */
    record Part(String name, List<String> arguments, boolean isFunction) {
        boolean isIdentifier() {
            return !name.isEmpty() && Character.isJavaIdentifierStart(name.charAt(0));
        }

        boolean isLambda() {
            return name.startsWith("{lambda")
                    || name.startsWith("[lambda")
                    || name.startsWith("'lambda")
                    || name.startsWith("$_");
        }
    }

    private static final String OPERATOR = "operator";
    private static final List<String> OPERATOR_SIGNS =
            List.of("()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">");
    private static final List<String> QUALIFIERS = List.of("const", "volatile", "restrict", "&", "&&", "*");

    /** Outlines the last name in the text, which passes over a result type. */
    static NameOutline of(String text) {
        List<String> words = split(text, " ");
        String last = "";
        for (String word : words) {
            if (word.startsWith("const::") || last.endsWith(OPERATOR)) {
                last = last + " " + word;
            } else if (!QUALIFIERS.contains(word) && !word.isEmpty() && !word.startsWith("[")) {
                last = word;
            }
        }
        List<Part> parts = new ArrayList<>();
        for (String part : split(last, "::")) {
            parts.add(part(part));
        }
        return new NameOutline(parts);
    }

    Part last() {
        return parts.getLast();
    }

    private static Part part(String text) {
        int end = nameEnd(text, 0);
        if (end == 0) {
            return new Part(text, List.of(), false);
        }
        String name = text.substring(0, end);
        if (text.startsWith("[abi:", end)) {
            end = groupEnd(text, end);
        }
        List<String> arguments = List.of();
        if (text.startsWith("<", end)) {
            int close = groupEnd(text, end);
            arguments = split(text.substring(end + 1, text.charAt(close - 1) == '>' ? close - 1 : close), ",");
            end = close;
        }
        return new Part(name, arguments, text.startsWith("(", end));
    }

    /** The end of the identifier or operator name that starts there. */
    private static int nameEnd(String text, int start) {
        int end = start;
        while (end < text.length() && Character.isJavaIdentifierPart(text.charAt(end))) {
            end++;
        }
        if (end - start == OPERATOR.length() && text.startsWith(OPERATOR, start)) {
            end += text.startsWith(" ", end) ? 1 : 0;
            for (String sign : OPERATOR_SIGNS) {
                if (text.startsWith(sign, end)) {
                    return end + sign.length();
                }
            }
            while (end < text.length() && "(<,>".indexOf(text.charAt(end)) < 0) {
                end++;
            }
        }
        return end;
    }

    /** Splits at the separators that are outside all brackets. */
    private static List<String> split(String text, String separator) {
        List<String> pieces = new ArrayList<>();
        int start = 0;
        int i = 0;
        while (i < text.length()) {
            if (text.startsWith(separator, i)) {
                pieces.add(text.substring(start, i).strip());
                i += separator.length();
                start = i;
            } else {
                i = "<([{".indexOf(text.charAt(i)) >= 0 ? groupEnd(text, i) : Math.max(i + 1, nameEnd(text, i));
            }
        }
        pieces.add(text.substring(start).strip());
        return pieces;
    }

    /** The position after the bracket that closes the one at the start, or the end of the text. */
    private static int groupEnd(String text, int start) {
        int angles = 0;
        int others = 0;
        int i = start;
        do {
            char c = text.charAt(i);
            if ("([{".indexOf(c) >= 0) {
                others++;
            } else if (")]}".indexOf(c) >= 0) {
                others--;
            } else if (others == 0 && c == '>') {
                angles--;
            } else if (others == 0 && c == '<' && (i == start || !isComparison(text, i))) {
                angles++;
            }
            i = Math.max(i + 1, nameEnd(text, i));
        } while (i < text.length() && (angles > 0 || others > 0));
        return i;
    }

    /** Operands are printed in parentheses, as in enable_if<(N)<(4)>. */
    private static boolean isComparison(String text, int at) {
        return text.startsWith("<=", at)
                || text.startsWith("<<(", at)
                || text.startsWith("<<(", at - 1)
                || text.startsWith(")<(", at - 1);
    }
}
