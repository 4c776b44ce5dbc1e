package dev.warpline.view;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Opens the user's browser, where there is a screen to open it on. */
public final class Browser {
    private Browser() {}

    public static void open(String url) {
        Map<String, String> environment = System.getenv();
        String chosen =
                environment.getOrDefault("BROWSER", "").split(":", -1)[0].strip();
        if (chosen.isEmpty() && !environment.containsKey("DISPLAY") && !environment.containsKey("WAYLAND_DISPLAY")) {
            return;
        }
        List<String> command = new ArrayList<>(List.of((chosen.isEmpty() ? "xdg-open" : chosen).split(" +")));
        command.remove("%s");
        command.add(url);
        try {
            new ProcessBuilder(command)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            // The address has been printed.
        }
    }
}
