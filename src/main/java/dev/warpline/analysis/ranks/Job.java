package dev.warpline.analysis.ranks;

import dev.warpline.analysis.advice.Findings;
import dev.warpline.analysis.derive.Tables;
import dev.warpline.store.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a job's collectives say of its ranks, as derived tables. Any engine can work them out. */
public final class Job {
    private static final String COLLECTIVES = """
            SELECT r.*, a.waiting_ns, a.late_ns
            FROM rank_rounds r LEFT JOIN (
              SELECT series, sequence, CAST(sum(waiting_ns) AS BIGINT) AS waiting_ns, max(late_ns) AS late_ns
              FROM rank_arrivals GROUP BY series, sequence) a ON a.series = r.series AND a.sequence = r.sequence""";

    private record Verdict(long rank, @Nullable String verdict) {}

    private record Stuck(long place, String series, long sequence, String missingRanks, String sentences) {}

    private record Note(long place, String sentence) {}

    private Job() {}

    public static void derive(Engine engine, Tables out) {
        Rounds rounds = Rounds.of(engine);
        List<Rank> ranks = Rank.all(rounds);
        List<Hang> hangs = Hang.all(rounds, ranks);
        Straggler straggler = Straggler.of(rounds, ranks);
        List<String> notes = new ArrayList<>(Alignment.remarks(engine));
        if (!rounds.parts().numbered() && ranks.size() > 1) {
            notes.addFirst("The trace does not tell ranks, so each device of each process is counted as one.");
        }
        JobSize size = JobSize.of(rounds, ranks.size());
        out.put("job_size", JobSize.class, List.of(size));
        out.put("job_ranks", Rank.class, ranks);
        out.addQuery("job_collectives", COLLECTIVES);
        out.put(
                "job_verdicts",
                Verdict.class,
                ranks.stream()
                        .map(rank -> new Verdict(rank.number(), verdict(rank, straggler, hangs)))
                        .toList());
        out.put(
                "job_hangs",
                Stuck.class,
                IntStream.range(0, hangs.size())
                        .mapToObj(i -> stuck(i, hangs.get(i)))
                        .toList());
        out.put(
                "job_stragglers",
                Findings.class,
                Stream.ofNullable(straggler)
                        .map(one -> Findings.of(one.finding(size)))
                        .toList());
        out.put(
                "job_notes",
                Note.class,
                IntStream.range(0, notes.size())
                        .mapToObj(i -> new Note(i, notes.get(i)))
                        .toList());
    }

    private static Stuck stuck(int place, Hang hang) {
        return new Stuck(place, hang.series(), hang.sequence(), Rank.listed(hang.missing()), hang.sentences());
    }

    private static @Nullable String verdict(Rank rank, @Nullable Straggler straggler, List<Hang> hangs) {
        if (hangs.stream().anyMatch(hang -> hang.missing().contains(rank.number()))) {
            return "missing";
        }
        if (straggler == null) {
            return null;
        }
        return straggler.rank().equals(rank) ? "straggler" : straggler.alike().contains(rank) ? "late" : null;
    }
}
