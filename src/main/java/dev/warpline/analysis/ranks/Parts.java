package dev.warpline.analysis.ranks;

import dev.warpline.store.Engine;
import dev.warpline.store.Sql;
import dev.warpline.trace.Collective;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Each rank's part in each collective, from NCCL's kernels and from calls that block the host. The engine keeps them as
 * {@code rank_parts}, and which rank each process is as {@code rank_lanes}.
 *
 * @param numbered whether the trace tells ranks. Where it does not, each device of each process counts as one.
 */
public record Parts(Engine engine, boolean numbered) {
    static final String COMMUNICATES = "(o.name LIKE 'nccl%' OR o.name LIKE 'void nccl%' OR o.name LIKE 'rccl%'"
            + " OR o.name LIKE 'mscclKernel%')";

    private static final String TOLD = """
            SELECT process, min(rank) AS rank
            FROM (SELECT process, rank FROM processes UNION ALL SELECT process, rank FROM collectives)
            WHERE rank IS NOT NULL GROUP BY process""";

    private static final String COUNTED = """
            SELECT process, device, CAST(row_number() OVER (ORDER BY process, device NULLS LAST) - 1 AS BIGINT) AS rank
            FROM (SELECT DISTINCT process, device FROM gpu_ops)""";

    /**
     * Ranks take the collectives of a series in one order. A kernel that nothing describes belongs to the series of its
     * stream, and a rank's streams are numbered by first use. No rank can leave an operation that `syncs` before all
     * have entered it.
     */
    private static final String PARTS = """
            WITH described AS (
              SELECT call_id, op_id, min(communicator) AS communicator, max(members) AS members,
                     min(operation) AS operation, CAST(sum(bytes) AS BIGINT) AS bytes, min(start_ns) AS asked_ns,
                     min(stack_id) AS stack_id
              FROM collectives WHERE library = 'nccl' AND coalesce(call_id, op_id) IS NOT NULL GROUP BY call_id, op_id),
            kernels AS (
              SELECT l.rank, o.process, o.stream, o.start_ns, o.end_ns, coalesce(o.call_id, o.op_id) AS id,
                     coalesce(b.stack_id, o.stack_id) AS stack_id,
                     coalesce(a.communicator, b.communicator) AS communicator, coalesce(a.members, b.members) AS members,
                     coalesce(a.operation, b.operation, $operation) AS operation, coalesce(a.bytes, b.bytes) AS bytes,
                     coalesce(a.asked_ns, b.asked_ns, o.start_ns) AS asked_ns,
                     min(o.start_ns) OVER (PARTITION BY l.rank, o.stream) AS first_use
              FROM $operations LEFT JOIN described a ON a.op_id = o.op_id LEFT JOIN described b ON b.call_id = o.call_id
              WHERE $communicates),
            every AS (
              SELECT rank, process, 'nccl' AS library,
                     coalesce(communicator, 'stream ' || CAST(dense_rank() OVER (
                       PARTITION BY rank, communicator ORDER BY first_use NULLS LAST, stream NULLS LAST) AS STRING))
                       AS communicator,
                     members, operation, bytes, asked_ns, start_ns, end_ns, stack_id, id
              FROM kernels
              UNION ALL
              SELECT l.rank, c.process, library, coalesce(communicator, 'all'), members, operation, bytes, start_ns,
                     start_ns, end_ns, stack_id, thread
              FROM collectives c JOIN (SELECT process, min(rank) AS rank FROM rank_lanes GROUP BY process) l
                   ON l.process = c.process
              WHERE library <> 'nccl')
            SELECT *, library || ' ' || communicator || CASE WHEN operation = 'send_recv' THEN ' pairs' ELSE '' END
                        AS series,
                   operation NOT IN ('broadcast', 'reduce', 'gather', 'scatter') AS syncs
            FROM every""";

    public static Parts of(Engine engine) {
        engine.keep("rank_lanes", TOLD);
        Parts parts = new Parts(engine, engine.number("SELECT count(*) FROM rank_lanes") > 0);
        if (!parts.numbered) {
            engine.keep("rank_lanes", COUNTED);
        }
        engine.keep(
                "rank_parts",
                Sql.fill(
                        PARTS,
                        Map.of(
                                "operations",
                                parts.operations(),
                                "operation",
                                operationOfKernel(),
                                "communicates",
                                COMMUNICATES)));
        return parts;
    }

    /** The devices' operations as {@code o}, with their ranks in {@code l}. */
    String operations() {
        return "gpu_ops o JOIN rank_lanes l ON l.process = o.process"
                + (numbered ? "" : " AND l.device IS NOT DISTINCT FROM o.device");
    }

    private static String operationOfKernel() {
        return Collective.OPERATIONS.stream()
                .map(name -> "WHEN lower(o.name) LIKE '%" + name.replace("_", "") + "%' THEN '" + name + "'")
                .collect(Collectors.joining(" ", "CASE ", " ELSE 'other' END"));
    }
}
