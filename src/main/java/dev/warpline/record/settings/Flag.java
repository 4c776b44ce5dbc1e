package dev.warpline.record.settings;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a field of {@code RecordOptions} a setting: a flag, a key in the files, a {@code WARPLINE_} variable, a
 * keyword in code and a row of {@code warpline config}. The field's first value is the default.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Flag {
    String name();

    String help();

    Kind kind() default Kind.SWITCH;

    /** The short flag, such as {@code -o}. */
    String letter() default "";

    /** The least that a number, time or size may be, written as a user would. */
    String min() default "";

    String max() default "";

    /** All that a list may hold, where that is fixed. */
    String[] choices() default {};
}
