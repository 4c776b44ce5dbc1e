-- For each heavy shape of the chosen kernels, some of its launches that are past the warm-up.
SELECT name, shape::VARCHAR AS shape, invocation, total_ns
FROM (SELECT *, count(*) OVER same AS count, sum(ns) OVER same AS total_ns, sum(ns) OVER (PARTITION BY name) AS kernel_ns,
             row_number() OVER (PARTITION BY name, shape ORDER BY invocation) - least(3, count // 2 + 1) AS steady
      FROM chosen_launches WINDOW same AS (PARTITION BY name, shape))
WHERE steady BETWEEN 0 AND 50
QUALIFY dense_rank() OVER (PARTITION BY name ORDER BY total_ns DESC, shape) <= if(total_ns >= 0.1 * kernel_ns, 3, 1)
