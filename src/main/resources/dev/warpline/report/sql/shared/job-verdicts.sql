-- note: {sentences}
SELECT sentences FROM job_hangs ORDER BY place
-- evidence: job_stragglers
-- note: This trace has no collective of NCCL, RCCL or MPI, so who waits for whom is not known.
SELECT 1 FROM job_collectives HAVING count(*) = 0
-- note: [Of these {few COUNT}, no|No] rank is much later than the others.
SELECT CASE WHEN members > held THEN held END AS few
FROM (SELECT count_if(state = 'matched') AS matched FROM job_collectives) CROSS JOIN job_size
WHERE matched > 0 AND NOT EXISTS (SELECT 1 FROM job_hangs) AND NOT EXISTS (SELECT 1 FROM job_stragglers)
-- note: {unmatched COUNT} of {total collective|collectives} could not be matched across the ranks, and count in no waiting. The trace may lack some of a rank's, or not say which ranks work together.
SELECT * FROM (SELECT count_if(state = 'unmatched') AS unmatched, count(*) AS total FROM job_collectives) WHERE unmatched > 0
-- note: The job has at least {members COUNT} ranks, and this trace holds {held COUNT}. The latest may be among the rest.
SELECT * FROM job_size WHERE members > held
-- note: {sentence}
SELECT sentence FROM job_notes ORDER BY place
