package dev.warpline.capture.decode;

import dev.warpline.capture.decode.Records.CodeRecord;
import dev.warpline.symbols.NativeSymbols;
import dev.warpline.system.Platform;
import dev.warpline.trace.Frame;
import dev.warpline.trace.Row;
import java.io.File;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function that the agent has met, or for native code a whole library. It turns a position into frames. */
record Code(int language, String name, String file, long firstLine, byte[] lines) implements Serializable {
    private static final Pattern LUA_FUNCTION = Pattern.compile("function\\s+([\\w.:]+)|([\\w.]+)\\s*=\\s*function\\b");
    private static final List<String> JAVA_ROOTS = List.of("", "src/", "src/main/java/", "src/test/java/");
    private static final int JAVA_LINE_ENTRY_BYTES = 16;

    static Code read(RawRecord record, ProcessContext context) {
        return new Code(
                (int) record.get(CodeRecord.LANGUAGE),
                context.textOr(record.get(CodeRecord.NAME_TEXT), "?"),
                context.textOr(record.get(CodeRecord.FILE_TEXT), ""),
                record.get(CodeRecord.FIRST_LINE),
                context.bytes(record.get(CodeRecord.LINES_TEXT)));
    }

    /** Innermost first. There are several where functions were inlined. */
    List<Frame> framesAt(long position, ProcessContext context) {
        return switch (language) {
            case Records.LANGUAGE_NATIVE -> nativeFrames(position, context);
            case Records.LANGUAGE_LUA -> List.of(luaFrame(position, context));
            case Records.LANGUAGE_JAVA -> List.of(javaFrame(position, context));
            default -> List.of(pythonFrame(position, context));
        };
    }

    private static Frame frame(String language, @Nullable String function, @Nullable String path, long line) {
        Frame frame = new Frame();
        frame.language = language;
        frame.function = function;
        frame.file = path;
        frame.line = line > 0 ? line : Row.NULL;
        return frame;
    }

    private static String absolute(String path, ProcessContext context) {
        try {
            return Platform.slashed(
                    Path.of(context.workingFolder).resolve(path).normalize().toString());
        } catch (InvalidPathException e) {
            return path;
        }
    }

    private Frame pythonFrame(long position, ProcessContext context) {
        long line = PythonLines.lineAt(language - Records.LANGUAGE_PYTHON, lines, firstLine, position);
        return pythonFrame(name, file, line, context);
    }

    static Frame pythonFrame(String name, String file, long line, ProcessContext context) {
        String path = absolute(file, context);
        // Since 3.13 a constructor is called through a made-up function.
        boolean isStub = file.equals("__init__");
        Frame frame = frame("python", name, file.startsWith("<") || isStub ? file : path, line);
        frame.library = isStub || LibraryCode.isPython(file.startsWith("<") ? file : path, context.command);
        return frame;
    }

    /** A Lua function has no name of its own, so it is read from where the function is defined. */
    private Frame luaFrame(long line, ProcessContext context) {
        boolean isFile = file.startsWith("@");
        String path =
                isFile ? absolute(file.substring(1), context) : file.startsWith("=") ? file.substring(1) : "[string]";
        String function = firstLine == 0 ? "main chunk" : "function at line " + firstLine;
        Matcher definition =
                LUA_FUNCTION.matcher(Objects.requireNonNullElse(context.destination.line(path, firstLine), ""));
        if (definition.find()) {
            function = definition.group(definition.group(1) != null ? 1 : 2);
        }
        Frame frame = frame("lua", function, path, line);
        frame.library = isFile ? LibraryCode.isLua(path) : !file.startsWith("=");
        return frame;
    }

    /** The name is the class's signature followed by the method's name: {@code Lpkg/Class;method}. */
    private Frame javaFrame(long position, ProcessContext context) {
        int end = Math.max(name.indexOf(';'), 1);
        String owner = name.substring(Math.min(1, name.length()), Math.min(end, name.length()));
        String function = owner.replace('/', '.') + "." + name.substring(Math.min(end + 1, name.length()));
        ByteBuffer table = ByteBuffer.wrap(lines).order(ByteOrder.LITTLE_ENDIAN);
        long line = 0;
        long nearest = -1;
        for (int at = 0; at + JAVA_LINE_ENTRY_BYTES <= lines.length; at += JAVA_LINE_ENTRY_BYTES) {
            if (table.getLong(at) <= position && table.getLong(at) > nearest) {
                nearest = table.getLong(at);
                line = table.getInt(at + Long.BYTES);
            }
        }
        boolean library = file.isEmpty() || LibraryCode.isJava(function);
        String path = owner.substring(0, owner.lastIndexOf('/') + 1) + file;
        Frame frame = frame("java", function, file.isEmpty() ? null : library ? path : findJava(path, context), line);
        frame.library = library;
        return frame;
    }

    /** A class knows its file's name alone. Look in the usual places, and those that the command line names. */
    private String findJava(String path, ProcessContext context) {
        Stream<String> named = context.command.stream()
                .flatMap(argument -> Arrays.stream(argument.split(File.pathSeparator)))
                .map(entry -> entry.endsWith(file) ? entry : entry + "/" + path);
        return Stream.concat(JAVA_ROOTS.stream().map(root -> root + path), named)
                .map(candidate -> absolute(candidate, context))
                .filter(SourceFiles::exists)
                .findFirst()
                .orElse(path);
    }

    private List<Frame> nativeFrames(long address, ProcessContext context) {
        List<Frame> frames = new ArrayList<>();
        if (SourceFiles.exists(file)) {
            for (NativeSymbols.Location place : context.destination.symbols().resolve(Path.of(file), address)) {
                Frame frame = frame("native", place.function(), findSource(place.file()), place.line());
                frame.library = LibraryCode.isNative(file, place.function(), frame.file);
                frames.add(frame);
            }
        }
        if (frames.isEmpty()) {
            frames.add(frame("native", "[" + moduleName() + "]", null, 0));
            frames.getFirst().library = true;
        }
        frames.forEach(frame -> frame.module = file);
        return frames;
    }

    /** A build that can be moved names its sources relatively, and they may have moved with it. */
    private @Nullable String findSource(@Nullable String source) {
        String beside = file.substring(0, file.lastIndexOf('/') + 1) + source;
        return source != null && !source.startsWith("/") && SourceFiles.exists(beside) ? beside : source;
    }

    String moduleName() {
        return file.substring(file.lastIndexOf('/') + 1);
    }
}
