"""Runs a small graph in Theano, or in PyTensor where that is installed, and then makes one of its nodes fail."""

import importlib
import importlib.util

import numpy

NAME = "pytensor" if importlib.util.find_spec("pytensor") else "theano"
library, tensor = importlib.import_module(NAME), importlib.import_module(NAME + ".tensor")

x, y = tensor.fmatrix("x"), tensor.fmatrix("y")
hidden = tensor.tanh(x * y + 1)  # built: hidden
total = hidden.sum(axis=1)  # built: total
step = library.function([x, y], [hidden, total], name="step")

values = numpy.ones((256, 256), "float32")
for _ in range(5):
    result = step(values, values)[1]
print(f"sum {result.sum():.0f}")
try:
    step(values, values[:3])
except ValueError as error:
    print("refused by a node:", "Apply node that caused the error" in str(error))
