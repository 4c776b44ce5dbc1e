package dev.warpline.doctor;

import dev.warpline.system.CommandLines;

/**
 * One thing that is wrong, or worth knowing.
 *
 * @param place {@code file:line}, a file or a variable; may be empty
 * @param paste the corrected line or a command; may be empty
 */
public record Finding(String id, Level level, String place, String fact, String cause, String fix, String paste) {
    /** An error stops the work, a warning distorts or slows it, and a note only explains. */
    public enum Level {
        ERROR,
        WARNING,
        NOTE
    }

    public Finding at(Object where) {
        return new Finding(id, level, where.toString(), fact, cause, fix, paste);
    }

    public Finding as(Level other) {
        return new Finding(id, other, place, fact, cause, fix, paste);
    }

    public Finding because(String other) {
        return new Finding(id, level, place, fact, other, fix, paste);
    }

    public Finding fixedBy(String other) {
        return new Finding(id, level, place, fact, cause, other, paste);
    }

    public Finding pasting(String line) {
        return new Finding(id, level, place, fact, cause, fix, line);
    }

    /** With the shell's command that sets the variable, or for an empty value unsets it. */
    public Finding setting(String variable, String value) {
        return pasting(
                value.isEmpty() ? "unset " + variable : "export " + variable + "=" + CommandLines.quoteOne(value));
    }
}
