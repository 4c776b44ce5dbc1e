package dev.warpline.cli.options;

import dev.warpline.cli.console.Console;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.settings.Assignment;
import dev.warpline.record.settings.Assignment.Origin;
import dev.warpline.record.settings.Key;
import dev.warpline.record.settings.Kind;
import dev.warpline.record.settings.Settings;
import dev.warpline.system.Problem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** A flag for every setting, and the flags that choose among files and presets. */
@Command
public final class SettingFlags {
    private final boolean hasAll;
    private final Predicate<Key> isShown;
    private @Nullable CommandSpec command;

    private SettingFlags(boolean hasAll, Predicate<Key> isShown) {
        this.hasAll = hasAll;
        this.isShown = isShown;
    }

    public static SettingFlags all() {
        return new SettingFlags(true, _ -> true);
    }

    /** Takes all, so that `run` can stand in for `record` in a script. Help shows those that have an effect. */
    public static SettingFlags unrecorded() {
        return new SettingFlags(true, key -> key.name().equals("launch-blocking"));
    }

    /** Only {@code -o}, {@code -f} and {@code -q}. */
    public static SettingFlags destination() {
        return new SettingFlags(false, _ -> true);
    }

    @Spec(Spec.Target.MIXEE)
    void declare(CommandSpec mixee) {
        command = mixee;
        for (Key key : Key.ALL) {
            if (hasAll || !key.flag().letter().isEmpty()) {
                declare(mixee, key, !isShown.test(key));
            }
        }
        if (hasAll) {
            add(mixee, text("K=V", "--env").type(String[].class), "Set a variable for the program. May be repeated.");
            add(mixee, text("NAME", "--preset"), "Use a named set of settings: debug, light, or one of your own.");
            add(mixee, text("FILE", "--config"), "Read this file in place of the project's warpline.toml.");
            add(mixee, OptionSpec.builder("--no-config"), "Read no file of settings.");
        }
    }

    /** Help shows the form of a switch that changes its default. */
    private static void declare(CommandSpec command, Key key, boolean hidden) {
        String[] names = Stream.of(key.flag().letter(), "--" + key.name())
                .filter(name -> !name.isEmpty())
                .toArray(String[]::new);
        String help = key.flag().help();
        if (key.flag().kind() == Kind.SWITCH) {
            boolean isOn = Objects.equals(key.defaultValue(), true);
            add(command, OptionSpec.builder(names).hidden(hidden || isOn), help);
            add(command, OptionSpec.builder("--no-" + key.name()).hidden(hidden || !isOn), help);
        } else {
            Class<?> type = key.flag().kind() == Kind.LIST ? String[].class : String.class;
            add(command, text(key.label(), names).type(type).hidden(hidden), help);
        }
    }

    private static OptionSpec.Builder text(String label, String... names) {
        return OptionSpec.builder(names).type(String.class).arity("1").paramLabel(label);
    }

    private static void add(CommandSpec command, OptionSpec.Builder option, String help) {
        command.addOption(
                option.description(help).userObject(SettingFlags.class).build());
    }

    public Settings.Request request() {
        List<Assignment> flags = new ArrayList<>();
        Settings.FileUse files = Settings.FileUse.ALL;
        Path projectFile = null;
        for (OptionSpec option :
                Objects.requireNonNull(command).commandLine().getParseResult().matchedOptions()) {
            String name = option.longestName();
            Origin origin = new Origin(name, null);
            if (!SettingFlags.class.equals(option.userObject())) {
                continue;
            }
            Object given = option.getValue();
            Object value = given instanceof String[] several ? String.join(",", several) : given;
            switch (name) {
                case "--env" -> option.stringValues().forEach(pair -> flags.add(variable(pair, origin)));
                case "--config" -> projectFile = Path.of(value.toString());
                case "--no-config" -> files = Settings.FileUse.NONE;
                default -> flags.add(Assignment.of(name.substring(2), value.toString(), origin));
            }
        }
        return new Settings.Request(flags, files, projectFile);
    }

    private static Assignment variable(String pair, Origin origin) {
        int equals = pair.indexOf('=');
        if (equals < 0) {
            throw new Problem.Usage("--env " + pair + " gives no value.", "Write --env NAME=VALUE.");
        }
        return Assignment.of(Assignment.VARIABLE + pair.substring(0, equals), pair.substring(equals + 1), origin);
    }

    /** For a command that takes no flags of settings. */
    public static RecordOptions fromFiles(Settings.FileUse files, Console console) {
        return load(new Settings.Request(List.of(), files, null), console).options();
    }

    public Settings load(Console console) {
        return load(request(), console);
    }

    public static Settings load(Settings.Request request, Console console) {
        Settings settings = new Settings(request, System.getenv(), Path.of(""));
        settings.notices().forEach(console::note);
        return settings;
    }
}
