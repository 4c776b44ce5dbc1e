package dev.warpline.analysis.ranks;

import dev.warpline.store.Engine;
import dev.warpline.trace.Setting;

/**
 * How many ranks a job has, and how many of them a trace holds.
 *
 * @param members 0 where nothing tells
 */
public record JobSize(long members, long held) {
    /** By what the files of an import say. It needs no derived table. */
    public static JobSize stated(Engine engine) {
        return engine.records("""
                SELECT coalesce((SELECT max(try_cast(value AS BIGINT)) FROM settings WHERE name = '%s'), 0) AS members,
                       (SELECT count(DISTINCT rank) FROM processes) AS held""".formatted(Setting.WORLD_SIZE), JobSize.class).getFirst();
    }

    /** By the largest communicator too. */
    static JobSize of(Rounds rounds, int held) {
        long members = rounds.engine().number("SELECT coalesce(max(members), 0) FROM rank_rounds");
        return new JobSize(Math.max(members, stated(rounds.engine()).members), held);
    }

    public long missing() {
        return Math.max(0, members - held);
    }
}
