import dev.warpline.api.Trace;
import dev.warpline.api.Warpline;
import java.nio.file.Path;

/** With no argument it marks a range. Given a trace, it prints the ranges in it. */
class Example {
    public static void main(String[] arguments) throws InterruptedException {
        if (arguments.length == 0) {
            try (var _ = Warpline.range("step")) {
                Thread.sleep(10);
            }
        } else {
            try (Trace trace = Trace.open(Path.of(arguments[0]))) {
                trace.sql("SELECT name, end_ns - start_ns AS ns FROM ranges").forEach(System.out::println);
            }
        }
    }
}
