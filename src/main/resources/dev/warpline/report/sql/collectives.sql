-- question: How long did each collective wait and transfer, and who came last?
-- place: 180
-- if empty: The trace has no collectives. Warpline records those of NCCL and MPI.
-- portable: job_collectives
-- column: start_ns TIME Start
-- data: library TEXT
-- optional: communicator TEXT Communicator
-- optional: sequence ID No.
-- column: operation TEXT Operation
-- optional: ranks COUNT Ranks
-- optional: bytes BYTES Size
-- column: waiting_ns DURATION Waiting
-- column: transfer_ns DURATION Transfer
-- optional: bytes_per_second BYTES_PER_SECOND Bandwidth
-- data: bus_bytes_per_second BYTES_PER_SECOND
-- column: last_rank ID Last
-- data: late_ns DURATION
-- data: state TEXT
-- data: missing_ranks TEXT
-- shown: remark TEXT Note
WITH ranked AS (
  SELECT *, state = 'matched' AS matched, if(state = 'matched', last_ranks_end - last_start, NULL) AS transfer_ns,
         row_number() OVER (ORDER BY state = 'unfinished' DESC, waiting_ns DESC NULLS LAST, first_start NULLS LAST,
                                     series, sequence) AS place
  FROM job_collectives),
shown AS (
  SELECT *, if(transfer_ns > 0, bytes * 1e9 / transfer_ns, NULL) AS bytes_per_second,
         -- What each link carries of a collective's size, as nccl-tests reckons it.
         CASE WHEN operation = 'all_reduce' THEN 2 * (members - 1) / nullif(members, 0)
              WHEN operation IN ('all_gather', 'reduce_scatter', 'all_to_all', 'gather', 'scatter')
              THEN (members - 1) / nullif(members, 0)
              WHEN members IS NOT NULL THEN 1 END AS bus_share
  FROM ranked WHERE NOT $brief OR place <= 40)
SELECT first_start - $origin AS start_ns, library, communicator, sequence, operation, entered AS ranks, bytes,
       CAST(floor(waiting_ns / entered) AS BIGINT) AS waiting_ns, transfer_ns, bytes_per_second,
       bytes_per_second * bus_share AS bus_bytes_per_second, if(matched, last_rank, NULL) AS last_rank, late_ns, state,
       missing_ranks, coalesce('never entered by ' || missing_ranks, nullif(state, 'matched')) AS remark
FROM shown LEFT JOIN (SELECT series, sequence, missing_ranks FROM job_hangs WHERE missing_ranks <> '') USING (series, sequence)
ORDER BY first_start NULLS LAST, series, sequence
-- note: These are the 40 longest waited for of {total COUNT} collectives. --format csv has all.
SELECT count(*) AS total FROM job_collectives HAVING $brief AND count(*) > 40
-- include: job-verdicts
