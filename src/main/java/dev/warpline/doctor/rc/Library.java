package dev.warpline.doctor.rc;

import dev.warpline.system.Resources;
import java.util.List;
import java.util.Locale;

/** The two libraries that read such settings, and their keys. */
public enum Library {
    THEANO("Theano", "."),
    PYTENSOR("PyTensor", "__");

    public final String title;
    /** Between a section and an option. */
    public final String separator;

    /**
     * A key that the library reads.
     *
     * @param takes {@code bool}, {@code int}, {@code float}, {@code text}, or choices between bars
     * @param isOld whether Theano 1.0 has dropped it
     */
    public record Key(String name, String section, String option, String takes, boolean isOld) {}

    Library(String title, String separator) {
        this.title = title;
        this.separator = separator;
    }

    public String packageName() {
        return title.toLowerCase(Locale.ROOT);
    }

    public String fileName() {
        return "." + packageName() + "rc";
    }

    public String filesVariable() {
        return name() + "RC";
    }

    public String flagsVariable() {
        return name() + "_FLAGS";
    }

    List<Key> keys() {
        return Resources.lines(Library.class, "keys.txt")
                .map(line -> line.split(" "))
                .filter(row -> row[2].contains(packageName()) || (this == THEANO && row[2].contains("old")))
                .map(this::key)
                .toList();
    }

    private Key key(String[] row) {
        int dot = row[0].lastIndexOf('.');
        String section = dot < 0 ? "global" : row[0].substring(0, dot);
        String option = row[0].substring(dot + 1);
        return new Key(row[0].replace(".", separator), section, option, row[1], row[2].contains("old"));
    }
}
