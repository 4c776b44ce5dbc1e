package dev.warpline.doctor;

import dev.warpline.doctor.Finding.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the known faults in a log, and tells causes from their consequences. */
final class Recogniser {
    /** The fault of a crash that nothing explains. */
    static final String UNKNOWN_CRASH = "X2";

    private static final Pattern RAISED = Pattern.compile("(?:Error|Exception): |\\bfatal ?:|==ERROR==");

    private final Log log;

    /** A fault, and the line in which it shows. */
    record Sighting(Fault fault, int line, Finding finding) {
        boolean isError() {
            return finding.level() == Level.ERROR;
        }
    }

    private Recogniser(Log log) {
        this.log = log;
    }

    /** Each fault once, in the log's order, without those that only follow from another. */
    static List<Sighting> recognise(String printed) {
        Recogniser recogniser = new Recogniser(new Log(printed));
        List<Sighting> all = Fault.ALL.values().stream()
                .flatMap(fault -> recogniser.find(fault).stream())
                .toList();
        List<Sighting> causes = all.stream()
                .filter(seen -> all.stream().noneMatch(other -> seen.fault.followsFrom(other.fault)))
                .map(seen -> withLevelOfEffects(seen, all))
                .toList();
        // Of the vague ones, the files list the more telling first.
        Optional<Sighting> best =
                causes.stream().filter(Sighting::isError).min(Comparator.comparing(seen -> seen.fault.isVague()));
        return causes.stream()
                .filter(seen -> !seen.fault.isVague() || seen.equals(best.orElse(seen)))
                .sorted(Comparator.comparingInt(Sighting::line))
                .toList();
    }

    /** A warning that led to an error is that error. */
    private static Sighting withLevelOfEffects(Sighting cause, List<Sighting> all) {
        return all.stream().anyMatch(effect -> effect.isError() && effect.fault.followsFrom(cause.fault))
                ? new Sighting(cause.fault, cause.line, cause.finding.as(Level.ERROR))
                : cause;
    }

    private Optional<Sighting> find(Fault fault) {
        Predicate<Log.Line> counts = line -> !(fault.isVague() && line.isBelowError()) && !line.isHarmless();
        // A message that the program survived may hide one that ended it.
        return find(fault, counts)
                .map(first -> first.isError()
                        ? first
                        : find(fault, counts.and(line -> !line.wasSurvived())).orElse(first));
    }

    private Optional<Sighting> find(Fault fault, Predicate<Log.Line> counts) {
        return fault.cases().stream()
                .flatMap(known -> find(fault, known, counts).stream())
                .findFirst();
    }

    private Optional<Sighting> find(Fault fault, Fault.Case known, Predicate<Log.Line> counts) {
        Optional<MatchResult> message = first(known.messages(), counts);
        if (message.isEmpty()) {
            return Optional.empty();
        }
        MatchResult match = message.get();
        List<MatchResult> matches = new ArrayList<>(List.of(match));
        first(known.context(), _ -> true).ifPresent(matches::add);
        Optional<String> cause = Placeholders.fill(known.cause(), matches);
        Optional<String> fix = Placeholders.fill(known.fix(), matches);
        if (cause.isEmpty()
                || fix.isEmpty()
                || (matches.size() == 1 && !known.context().isEmpty())) {
            return Optional.empty();
        }
        Log.Line line = log.lineAt(match.start());
        String fact = log.quote(match.start(), match.end());
        Finding finding = new Finding(fault.id(), level(known.level(), line), "", fact, cause.get(), fix.get(), "");
        return Optional.of(new Sighting(fault, line.number(), finding));
    }

    private Optional<MatchResult> first(List<Message> messages, Predicate<Log.Line> counts) {
        return messages.stream()
                .flatMap(message -> message.find(log, counts).stream())
                .min(Comparator.comparingInt(MatchResult::start));
    }

    private static Level level(Level usual, Log.Line line) {
        if (line.wasSurvived()) {
            return usual == Level.ERROR ? Level.WARNING : usual;
        }
        return RAISED.matcher(line.whole()).find() && !line.isBelowError() ? Level.ERROR : usual;
    }
}
