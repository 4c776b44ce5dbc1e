"""Ten steps of training under JAX's own profiler, which writes its log folder to jaxlog."""

import jax
import jax.numpy as jnp
import numpy


def loss(weights, x):
    for w in weights:
        x = jnp.tanh(x @ w)
    return jnp.mean(x * x)


@jax.jit
def update(weights, x):
    return jax.tree.map(lambda w, g: w - 0.1 * g, weights, jax.grad(loss)(weights, x))


weights = [jnp.eye(1024)] * 3
weights = jax.block_until_ready(update(weights, numpy.ones((512, 1024), "float32")))
options = jax.profiler.ProfileOptions()
options.python_tracer_level = 0
with jax.profiler.trace("jaxlog", profiler_options=options):
    for step in range(10):
        with jax.profiler.StepTraceAnnotation("train", step_num=step):
            weights = update(weights, numpy.ones((512, 1024), "float32"))
    jax.block_until_ready(weights)
    print(float(weights[0].sum()))
