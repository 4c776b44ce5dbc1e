package dev.warpline.symbols;

/** Short kernel names for a one-screen summary. */
public final class ShortNames {
    private ShortNames() {}

    public static String of(String demangled) {
        return demangled;
    }
}
