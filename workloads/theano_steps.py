"""Builds one small Theano function and calls it ten times."""

import numpy as np
import theano
import theano.tensor as tensor

weights = theano.shared(np.ones(4096, np.float32))
rate = tensor.fscalar()
step = theano.function([rate], [], updates=[(weights, weights * rate + 1)])
for _ in range(10):
    step(0.5)
print(weights.get_value()[0])
