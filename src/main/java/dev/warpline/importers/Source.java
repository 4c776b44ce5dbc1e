package dev.warpline.importers;

import com.sigpwned.chardet4j.io.DecodedInputStreamReader;
import dev.warpline.system.Decoding;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** A file to import, seen through its gzip wrapping and its text encoding. It can be read many times. */
public final class Source {
    private static final int HEAD_BYTES = 1 << 16;
    private static final int MAX_GZIP_LAYERS = 3;

    /** How many older profiles of its host lie in the same log folder. */
    int earlierProfiles;

    private final String name;
    private final Path file;
    private final Path scratch;
    private final Progress progress;
    private @Nullable String head;
    private @Nullable String textHead;
    private int textHeadLength = HEAD_BYTES;
    private @Nullable Path unpacked;
    private String charset = "UTF-8";
    private List<Source> before = List.of();
    private boolean gzipped;
    private boolean gzipCut;

    /** @param name what messages call the file */
    Source(String name, Path file, Path scratch, Progress progress) {
        this.name = name;
        this.file = file;
        this.scratch = scratch;
        this.progress = progress;
    }

    public String name() {
        return name;
    }

    /** With no folders, for the one line of progress. */
    public String shortName() {
        return name.substring(name.lastIndexOf('/') + 1);
    }

    public Path path() {
        return file;
    }

    /** A folder for working files, removed after the import. */
    public Path scratch() {
        return scratch;
    }

    public Progress progress() {
        return progress;
    }

    /** Another file, made from this one, that messages should call by this one's name. */
    public Source derived(Path other) {
        return new Source(name, other, scratch, progress);
    }

    /** Makes this the last of several files that are read as one. */
    public Source following(List<Source> others) {
        before = others;
        return this;
    }

    /** The files to read, in order. Nearly always it is only this one. */
    public List<Source> parts() {
        return Stream.concat(before.stream(), Stream.of(this)).toList();
    }

    /** The first 64 KiB, one character a byte. */
    public String head() throws IOException {
        if (head == null) {
            try (InputStream in = bytes(Progress.NONE)) {
                head = new String(in.readNBytes(HEAD_BYTES), StandardCharsets.ISO_8859_1);
            }
        }
        return head;
    }

    /** The start of {@link #text}. */
    public String textHead() throws IOException {
        if (textHead == null) {
            try (InputStream in = bytes(Progress.NONE)) {
                StringWriter start = new StringWriter();
                IOUtils.copyLarge(Decoding.reader(in), start, 0, textHeadLength);
                textHead = start.toString();
            }
        }
        return textHead;
    }

    /** Makes {@link #textHead} longer, for a trace that follows much else. False if it can't be. */
    boolean lookFurther() throws IOException {
        boolean more = textHeadLength == HEAD_BYTES && textHead().length() == HEAD_BYTES;
        if (more) {
            textHeadLength = Limits.PREAMBLE_BYTES;
            textHead = null;
        }
        return more;
    }

    public void forgetHead() {
        head = null;
        textHead = null;
    }

    public Reader text() throws IOException {
        DecodedInputStreamReader text = Decoding.reader(bytes(progress));
        charset = text.charset().name();
        return text;
    }

    /** {@link #text} as UTF-8. */
    public InputStream utf8() throws IOException {
        return ReaderInputStream.builder()
                .setReader(text())
                .setCharset(StandardCharsets.UTF_8)
                .setBufferSize(HEAD_BYTES)
                .get();
    }

    /** The content as a file that can be read at any place. */
    public Path plainFile() throws IOException {
        if (unpacked == null) {
            try (InputStream in = bytes(progress)) {
                Path plain = gzipped ? Files.createTempFile(scratch, "unpacked", "") : file;
                if (gzipped) {
                    Files.copy(in, plain, StandardCopyOption.REPLACE_EXISTING);
                }
                unpacked = plain;
            }
        }
        return unpacked;
    }

    boolean gzipCut() {
        return gzipCut;
    }

    void reportDamage(TraceBuilder trace) {
        if (gzipCut) {
            trace.lose(Damage.GZIP_CUT, "");
        }
        if (!charset.startsWith("UTF")) {
            trace.lose(Damage.NOT_UTF8, "read as " + charset);
        }
    }

    /** The content, unpacked. */
    public InputStream bytes(Progress listener) throws IOException {
        Packed packed = new Packed(Files.newInputStream(file), Files.size(file), listener);
        InputStream in = packed;
        try {
            for (int layer = 0; layer < MAX_GZIP_LAYERS; layer++) {
                PushbackInputStream peek = new PushbackInputStream(in, 2);
                byte[] magic = peek.readNBytes(2);
                peek.unread(magic);
                if (magic.length < 2 || magic[0] != 0x1f || magic[1] != (byte) 0x8b) {
                    return peek;
                }
                gzipped = true;
                in = new Unpacked(peek, packed);
            }
            return in;
        } catch (IOException | Problem e) {
            in.close();
            throw e;
        }
    }

    private final class Packed extends ProxyInputStream {
        private final long size;
        private final Progress listener;
        private final String activity = "Reading " + shortName();
        private long position;

        Packed(InputStream in, long size, Progress listener) {
            super(in);
            this.size = size;
            this.listener = listener;
        }

        @Override
        protected void afterRead(int count) {
            position += Math.max(count, 0);
            listener.update(activity, Math.min(1, (double) position / Math.max(size, 1)));
        }
    }

    private final class Unpacked extends ProxyInputStream {
        private final Packed packed;
        private long position;

        Unpacked(InputStream inner, Packed packed) throws IOException {
            super(inner);
            this.packed = packed;
            try {
                in = new GZIPInputStream(inner, 1 << 16);
            } catch (IOException e) {
                handleIOException(e);
            }
        }

        @Override
        protected void afterRead(int count) {
            position += Math.max(count, 0);
            if (Limits.unpacksTooFar(packed.position, position)) {
                throw new Problem(
                        name + " unpacks to too much: " + Limits.unpackRule() + ".",
                        "If it really is a trace, unpack it with gunzip and name the result.");
            }
        }

        /** Data that is cut short just ends. */
        @Override
        protected void handleIOException(IOException e) throws IOException {
            if (e instanceof ZipException) {
                throw new Problem(
                        name + " is damaged: its gzip data fails before byte " + packed.position + " (" + e.getMessage()
                                + ").",
                        "Copy the file again, in binary mode.",
                        e);
            }
            if (!(e instanceof EOFException)) {
                throw e;
            }
            gzipCut = true;
            in.close();
            in = nullInputStream();
        }
    }
}
