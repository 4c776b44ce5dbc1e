package dev.warpline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.cli.Main;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/** How a command ended, and what it wrote. */
public record Outcome(int status, String out, String err) {
    /** Runs one of Warpline's commands that start no program, inside this JVM, which is quicker. */
    public static Outcome of(Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = Main.run(Arrays.stream(arguments).map(String::valueOf).toList(), out, err);
        return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    public Outcome succeeded() {
        return endedWith(0);
    }

    public Outcome endedWith(int expected) {
        assertThat(status).as("the status, after:%n%s%s", out, err).isEqualTo(expected);
        return this;
    }
}
