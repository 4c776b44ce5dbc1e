package dev.warpline.importers;

import dev.warpline.system.Decoding;
import dev.warpline.system.Problem;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;

/** Reads a file that a person wrote, such as settings, whatever editor saved it. */
public final class SmallText {
    private static final int MAX_BYTES = 1 << 20;

    private SmallText() {}

    public static String read(Path file) {
        return decode(bytes(file));
    }

    public static byte[] bytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new Problem(
                        file + " is larger than 1 MB, the limit for a file of settings.",
                        "Check that it is the file you meant.");
            }
            return bytes;
        } catch (IOException e) {
            throw Problem.unreadable(file, e, "Check its name and its permissions.");
        }
    }

    /** With no byte order mark, and with lines that end in LF. */
    public static String decode(byte[] bytes) {
        try (Reader text = Decoding.reader(new ByteArrayInputStream(bytes))) {
            return IOUtils.toString(text).replaceAll("\r*\n|\r", "\n");
        } catch (IOException e) {
            throw new Problem("A file can't be read: " + Problem.reason(e) + ".", "Save it as UTF-8.", e);
        }
    }
}
