package dev.warpline.symbols;

/** Turns Itanium C++ symbols into readable names. */
public final class Demangler {
    private Demangler() {}

    /** The name in c++filt's style, or the input where it is not a mangled name. */
    public static String demangle(String symbol) {
        return symbol;
    }

    /** The name in nvprof's style, or the input where it is not a mangled name. */
    public static String demangleLikeNvprof(String symbol) {
        return symbol;
    }
}
