package dev.warpline.record;

import dev.warpline.system.Platform;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The native launcher, at the other end of two pipes. It starts the user's program, which a JVM can't do faithfully.
 *
 * <p>Numbers are 64 bits, low byte first; a list is its length, then each item's length and bytes. The launcher sends
 * its arguments and its environment. Java may answer with a command and the changes to the environment. It is then sent
 * the pid (or minus errno) with the time, and later the exit status (with a fatal signal in the high half) and the time.
 * Two empty lists say that Java is done. If it ends without them and with no program started, Linux's launcher runs the
 * program unrecorded.
 */
public final class Launcher extends Starter {
    /** The user's standard output and error. On Linux the JVM's own are a log that the launcher reads. */
    public final FileDescriptor stdout;

    public final FileDescriptor stderr;

    private final @Nullable Path stderrPath;
    private final InputStream in;
    private final DataOutputStream out;

    private final List<byte[]> rawArguments;

    private boolean hasStarted;

    /** @param channel the pipes to read and write, the launcher's pid, and on Linux the user's two outputs */
    public Launcher(String channel) throws IOException {
        super(Long.parseLong(channel.split(",")[2]));
        String[] parts = channel.split(",");
        boolean isNamed = Platform.IS_WINDOWS;
        in = new BufferedInputStream(
                isNamed ? new FileInputStream(parts[0]) : new FileInputStream(inherited(parts[0])));
        out = new DataOutputStream(new BufferedOutputStream(
                isNamed ? new FileOutputStream(parts[1]) : new FileOutputStream(inherited(parts[1]))));
        stdout = isNamed ? FileDescriptor.out : inherited(parts[3]);
        stderr = isNamed ? FileDescriptor.err : inherited(parts[4]);
        stderrPath = isNamed ? null : Path.of("/proc/self/fd", parts[4]);

        rawArguments = readList();
        readList().forEach(entry -> inherit(new String(entry, StandardCharsets.ISO_8859_1)));
    }

    /** Opening /proc/self/fd/N instead would lose a file's offset, and fail for a socket. */
    private static FileDescriptor inherited(String number) throws IOException {
        try {
            Constructor<FileDescriptor> wrap = FileDescriptor.class.getDeclaredConstructor(int.class);
            wrap.setAccessible(true);
            return wrap.newInstance(Integer.parseInt(number));
        } catch (ReflectiveOperationException e) {
            throw new IOException(e);
        }
    }

    /** To be called before the program starts. */
    public ErrorFile errorFile() {
        return new ErrorFile(stderrPath);
    }

    /** Whether the launcher would run the program itself, were Java to end without {@link #finish}. */
    public boolean canTakeOver() {
        return !hasStarted && !Platform.IS_WINDOWS;
    }

    /** Starts a program with its settings, and leaves it to the launcher, which exits with the program's status. */
    public void startUnrecorded(RecordOptions options, List<String> command) throws IOException {
        AgentEnvironment agent = new AgentEnvironment(environment, options);
        agent.addLibraries();
        startOrFail(command, agent.changes());
    }

    public void finish() {
        try {
            writeList(List.of());
            writeList(List.of());
            out.flush();
        } catch (IOException launcherHasEnded) {
            // Nobody is left to tell.
        }
    }

    public List<String> arguments() {
        return rawArguments.stream()
                .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
                .toList();
    }

    /** Text in the form of {@link #environment}'s values. */
    static String asBytes(Object text) {
        return new String(text.toString().getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    }

    /** A command that is the end of Warpline's own arguments is passed on byte for byte. */
    @Override
    Event start(List<String> command, Map<String, String> changes) throws IOException {
        int first = rawArguments.size() - command.size();
        boolean isUsers =
                first >= 0 && arguments().subList(first, rawArguments.size()).equals(command);
        writeList(
                isUsers
                        ? rawArguments.subList(first, rawArguments.size())
                        : command.stream()
                                .map(word -> word.getBytes(StandardCharsets.UTF_8))
                                .toList());
        writeList(changes.entrySet().stream()
                .map(change -> (change.getKey() + "=" + change.getValue()).getBytes(StandardCharsets.ISO_8859_1))
                .toList());
        out.flush();
        Event start = new Event(readNumber(), readNumber());
        hasStarted = start.value() > 0;
        return start;
    }

    @Override
    Event awaitEvent() throws IOException {
        long ending = readNumber();
        return new Event(
                Integer.toUnsignedLong((int) ending), readNumber(), (short) (ending >>> 32), ending >>> 48 != 0);
    }

    private long readNumber() throws IOException {
        return ByteBuffer.wrap(read(Long.BYTES)).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }

    private byte[] read(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException("the launcher has ended");
        }
        return bytes;
    }

    private List<byte[]> readList() throws IOException {
        List<byte[]> items = new ArrayList<>();
        for (long left = readNumber(); left > 0; left--) {
            items.add(read((int) readNumber()));
        }
        return items;
    }

    private void writeList(List<byte[]> items) throws IOException {
        out.writeLong(Long.reverseBytes(items.size()));
        for (byte[] item : items) {
            out.writeLong(Long.reverseBytes(item.length));
            out.write(item);
        }
    }
}
