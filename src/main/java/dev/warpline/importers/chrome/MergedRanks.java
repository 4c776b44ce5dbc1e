package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Decimals;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Whose events are whose in a file that was merged from those of several ranks. Their correlation ids collide, so GPU
 * work goes by what the merging left: a label on each pid, one pid for all of a rank, or the order of the file.
 */
final class MergedRanks {
    /** SGLang's {@code [TP01-DP00] 411}, or {@code rank1_411}. */
    private static final Pattern LABEL = Pattern.compile("(?i)^\\[[^]\\d]*+\\d[^]]*+]|rank\\D?\\d{1,9}");

    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

    /** In the order of the file. */
    private final List<Lane.Group> ranks;

    private final Map<Lane.Group, Lane.Group> owners = new HashMap<>();
    private final NavigableMap<Long, Lane.Group> byPosition = new TreeMap<>();
    private final boolean labelled;

    MergedRanks(Document document) {
        List<Lane.Group> callers = document.groups().stream()
                .filter(group -> group.host && group.calls)
                .toList();
        boolean cpuOnly = callers.isEmpty() && document.facts.containsKey("schemaVersion");
        ranks = document.groups().stream()
                .filter(group -> cpuOnly ? group.host && !label(group).isEmpty() : group.host && group.calls)
                .sorted(Comparator.comparingLong(group -> group.firstPosition))
                .toList();
        List<Lane.Group> devices =
                document.groups().stream().filter(group -> group.work).toList();
        Map<String, Lane.Group> byLabel = new HashMap<>();
        ranks.forEach(rank -> byLabel.put(label(rank), rank));
        labelled = ranks.size() > 1
                && byLabel.size() == ranks.size()
                && !byLabel.containsKey("")
                && devices.stream().allMatch(device -> byLabel.containsKey(label(device)));
        if (labelled) {
            document.groups().forEach(group -> owners.computeIfAbsent(group, _ -> byLabel.get(label(group))));
        } else if (ranks.size() > 1 && devices.stream().allMatch(device -> device.host && device.calls)) {
            devices.forEach(device -> owners.put(device, device));
        } else if (ranks.size() > 1 && followEachOther(devices)) {
            ranks.forEach(rank -> byPosition.put(byPosition.isEmpty() ? 0 : rank.firstPosition, rank));
        }
    }

    List<Lane.Group> ranks() {
        return ranks;
    }

    boolean areLabelled() {
        return labelled;
    }

    boolean areToldApart() {
        return !owners.isEmpty() || !byPosition.isEmpty();
    }

    /** The pid of the rank that an event is from; null unless they {@link #areToldApart}. */
    Lane.@Nullable Group ownerOf(Event event) {
        return byPosition.isEmpty()
                ? owners.get(event.lane.group)
                : byPosition.floorEntry(event.position()).getValue();
    }

    /** Each rank's own number, or its place in the file where labels don't give every rank another. */
    List<Long> numbers() {
        List<Long> told = ranks.stream()
                .map(rank -> NUMBER.matcher(label(rank))
                        .results()
                        .map(MatchResult::group)
                        .toList())
                .map(numbers -> numbers.size() == 1 ? Decimals.whole(numbers.getFirst()) : NULL)
                .toList();
        boolean usable = !told.contains(NULL) && told.stream().distinct().count() == told.size();
        return usable ? told : LongStream.range(0, ranks.size()).boxed().toList();
    }

    /** As when the lists of events were joined: each rank's calls in one piece, with GPU work after each. */
    private boolean followEachOther(List<Lane.Group> devices) {
        for (int i = 1; i < ranks.size(); i++) {
            if (ranks.get(i).firstPosition < ranks.get(i - 1).lastPosition) {
                return false;
            }
        }
        return devices.stream().anyMatch(device -> device.firstPosition < ranks.get(1).firstPosition)
                && devices.stream().anyMatch(device -> device.lastPosition > ranks.getLast().firstPosition);
    }

    /** Any other text before a pid's number is a label too. */
    private static String label(Lane.Group group) {
        for (String text : List.of(group.pid, group.name)) {
            Matcher label = LABEL.matcher(text);
            if (label.find()) {
                return label.group();
            }
        }
        return group.calls || group.work ? group.pid.replaceFirst("(?<!\\d)-?\\d++$", "") : "";
    }
}
