"""Fits a layer by gradient descent with JAX. Run it with XLA_FLAGS=--xla_gpu_autotune_level=0 for a steady count."""

import jax
import jax.numpy as jnp


@jax.jit
def step(weights: jax.Array, inputs: jax.Array) -> jax.Array:
    return weights - 0.1 * jax.grad(lambda w: jnp.tanh(inputs @ w).mean())(weights)


inputs = jnp.ones((4096, 2048))
weights = jnp.zeros((2048, 2048))
for _ in range(300):
    weights = step(weights, inputs)
weights.block_until_ready()
