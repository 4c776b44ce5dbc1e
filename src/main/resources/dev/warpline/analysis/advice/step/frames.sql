-- What advice reads from a stack: the function that called the framework, and the parts of frameworks that it is inside.
own AS MATERIALIZED (
  SELECT stack_id, depth, function, replace(concat(file, ':', function), '\', '/') AS place
  FROM stacks SEMI JOIN used USING (stack_id) WHERE language IS DISTINCT FROM 'native'),
places AS (
  SELECT place, regexp_matches(place, '(^|-packages/)(torch|cupy|jax)/') AS in_framework,
         if(regexp_matches(place, 'torch/serialization|safetensors/\w+\.py:save|npyio\w*\.py:_?save|[:.](savefig|to_csv)$|PIL/Image\.py:(Image\.)?save$'),
            'saving',
            array_to_string(regexp_extract_all(place,
              '_(single|multi)_tensor_\w+|torch/optim/|torch/utils/data/(_utils/(fetch|collate))?|TensorDataset|_worker_loop'
              || '|fx/traceback|_engine_run_backward|torch/distributed/|generation/utils|nn/modules/linear|multi_head_attention_forward|_dynamo/'
              || '|jax/_src/(core|numpy/|lax/)|device_put'), ' ')) AS parts
  FROM (SELECT DISTINCT place FROM own)),
frames AS (
  SELECT stack_id, arg_min(function, depth) FILTER (NOT in_framework) AS function, string_agg(parts, ' ') FILTER (parts <> '') AS inside
  FROM own JOIN places USING (place) GROUP BY stack_id)
