package dev.warpline.analysis.ranks;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.advice.Framework;
import dev.warpline.analysis.graph.Site;
import dev.warpline.store.Engine;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rank that holds the others up.
 *
 * @param alike the ranks that are nearly as late, as those of one slow host would be
 * @param typicalLateNs how late the median one of the other ranks is
 * @param worst the longest that it kept the others waiting
 */
public record Straggler(
        Rank rank,
        List<Rank> alike,
        long typicalLateNs,
        @Nullable Excess cause,
        Span worst) {
    /** Of the time from the first collective to the last. */
    private static final double MIN_SHARE = 0.02;

    private static final double ALIKE_SHARE = 0.7;
    private static final int PEERS = 4;

    /** Null where no rank is twice as late as the typical one, and by enough to matter. */
    public static @Nullable Straggler of(Rounds rounds, List<Rank> ranks) {
        List<Rank> byLateness = ranks.stream()
                .filter(rank -> rank.collectives() > 0)
                .sorted(Comparator.comparingLong(rank -> -rank.lateNs()))
                .toList();
        if (byLateness.size() < 2) {
            return null;
        }
        Engine engine = rounds.engine();
        Span matched = span(engine, "SELECT min(first_end), max(last_end) FROM rank_rounds WHERE state = 'matched'");
        Rank latest = byLateness.getFirst();
        int middle = (byLateness.size() + 1) / 2;
        long typical = byLateness.get(middle).lateNs();
        long delay = latest.lateNs() - typical;
        if (delay <= Math.max((double) typical, MIN_SHARE * (double) matched.length())) {
            return null;
        }
        List<Rank> alike = byLateness.stream()
                .skip(1)
                .filter(rank -> rank.lateNs() - typical >= ALIKE_SHARE * (double) delay)
                .sorted(Comparator.comparingLong(Rank::number))
                .toList();
        List<Long> peers =
                byLateness.stream().skip(middle).limit(PEERS).map(Rank::number).toList();
        return new Straggler(
                latest,
                alike,
                typical,
                Excess.of(rounds.parts(), latest.number(), peers, matched.start(), delay),
                span(
                        engine,
                        "SELECT start_ns - late_ns, start_ns FROM rank_arrivals WHERE rank = " + latest.number()
                                + " ORDER BY late_ns DESC, start_ns LIMIT 1"));
    }

    private static Span span(Engine engine, String sql) {
        return engine.list(sql, row -> new Span(row.number(1), row.number(2))).getFirst();
    }

    private Map<String, Object> evidence(Site site, JobSize size) {
        Map<String, Object> facts = new HashMap<>();
        // As text, since a sentence takes the number 0 for a fact that is not there.
        facts.put("rank", Long.toString(rank.number()));
        facts.put("host", Objects.requireNonNullElse(rank.host(), ""));
        facts.put("last", rank.timesLast());
        facts.put("collectives", rank.collectives());
        facts.put("late_ns", rank.lateNs());
        facts.put("has_line", site.file() != null);
        if (size.missing() > 0) {
            facts.putAll(Map.of("held", size.held(), "members", size.members()));
        }
        if (cause != null) {
            facts.putAll(Map.of("where", cause.where(), "own_ns", cause.ownNs(), "peers_ns", cause.peersNs()));
        }
        if (!alike.isEmpty()) {
            facts.put("alike", Rank.named(alike.stream().map(Rank::number).toList()));
            facts.put(
                    "on_one_host",
                    rank.host() != null
                            && alike.stream().allMatch(other -> rank.host().equals(other.host())));
        }
        return facts;
    }

    /** Without it the next latest rank sets the pace, at worst; at best the typical one does. */
    public Finding finding(JobSize size) {
        long least = Math.min(rank.leadNs(), rank.lateNs());
        long likely = Math.clamp(rank.lateNs() - typicalLateNs, least, rank.lateNs());
        Site site = cause == null ? Site.UNKNOWN : cause.site();
        Fix fix =
                cause == null ? Fix.COMPARE_RANKS : cause.onDevice() ? Fix.BALANCE_DEVICE_WORK : Fix.BALANCE_HOST_WORK;
        return new Finding(
                new Finding.Place(site, Framework.CUDA, worst),
                evidence(site, size),
                fix,
                new Finding.Saving(likely, least, rank.lateNs()));
    }
}
