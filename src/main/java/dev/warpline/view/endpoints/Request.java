package dev.warpline.view.endpoints;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warpline.analysis.Scope;
import dev.warpline.system.Problem;
import dev.warpline.view.index.Index;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What the page asks for. Times count from the start of the trace. */
public record Request(String name, SortedMap<String, String> parameters) {
    private static final Pattern SPACES = Pattern.compile("(?U)\\s+");

    /** @param pairs each parameter's name, then its value */
    public static Request of(String name, Object... pairs) {
        SortedMap<String, String> parameters = new TreeMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            parameters.put(pairs[i].toString(), pairs[i + 1].toString());
        }
        return new Request(name, parameters);
    }

    /** @param form as in a URL's query */
    public static Request parse(String name, String form) {
        SortedMap<String, String> parameters = new TreeMap<>();
        for (String pair : form.split("&")) {
            String[] parts = pair.split("=", 2);
            if (parts.length == 2) {
                try {
                    parameters.put(URLDecoder.decode(parts[0], UTF_8), URLDecoder.decode(parts[1], UTF_8));
                } catch (IllegalArgumentException e) {
                    throw wrong(parts[0]);
                }
            }
        }
        return new Request(name, parameters);
    }

    /** The same for equal requests. The page makes the same key, to find responses in a saved file. */
    public String key() {
        StringBuilder key = new StringBuilder(name);
        parameters.forEach((parameter, value) ->
                key.append('\n').append(parameter).append('=').append(value));
        return key.toString();
    }

    public boolean has(String parameter) {
        return parameters.containsKey(parameter);
    }

    public String text(String parameter) {
        return parameters.getOrDefault(parameter, "");
    }

    public long number(String parameter) {
        try {
            return Long.parseLong(text(parameter));
        } catch (NumberFormatException e) {
            throw wrong(parameter);
        }
    }

    /** A number from 0 up to, and not including, {@code count}. */
    public long position(String parameter, long count) {
        long position = number(parameter);
        if (position < 0 || position >= count) {
            throw wrong(parameter);
        }
        return position;
    }

    /** A constant, by its name in lower case. */
    public <E extends Enum<E>> E choice(String parameter, Class<E> type) {
        return Arrays.stream(type.getEnumConstants())
                .filter(one -> one.name().equalsIgnoreCase(text(parameter)))
                .findFirst()
                .orElseThrow(() -> wrong(parameter));
    }

    /** Typed text, ready to be looked for. */
    String wanted(String parameter) {
        return plain(text(parameter));
    }

    /** In lower case, and with no stray spaces. ui/src/format.ts does the same. */
    static String plain(String text) {
        return SPACES.matcher(text).replaceAll(" ").strip().toLowerCase(Locale.ROOT);
    }

    public List<Integer> lanes(Index index) {
        return Arrays.stream(text("lanes").split(","))
                .filter(lane -> !lane.isEmpty())
                .map(lane -> (int) of(name, "lanes", lane).position("lanes", index.lanes.size()))
                .distinct()
                .toList();
    }

    public Scope.Filter filter() {
        return has("from") ? new Scope.Filter(null, number("from"), number("to"), null, null) : Scope.Filter.NONE;
    }

    static Problem wrong(String parameter) {
        return new Problem.Usage(
                "This trace has no such \"" + parameter + "\".",
                "The link may be for another trace. Go back to the overview.");
    }
}
