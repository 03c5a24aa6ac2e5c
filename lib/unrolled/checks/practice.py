"""Training a gated cell whose forward and backward steps the learner wrote."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import torch

from unrolled import reference
from unrolled.checks.exercise import Array, Function, numbers
from unrolled.data import adding_problem
from unrolled.reference.gru import GRUStep
from unrolled.reference.lstm import LSTMStep
from unrolled.training import train

__all__ = ["train_to_add"]

_STEPS: dict[type, Any] = {reference.GRU: GRUStep, reference.LSTM: LSTMStep}


def train_to_add(kind: Any, forward: Function, backward: Function, *, seed: int) -> pd.Series:
    """Train 8 units of `kind`, reference.GRU or LSTM, on the adding problem with 12 steps.

    `forward` and `backward` replace the cell's own steps, so autograd plays no part. The result is
    the mean loss of each 25 batches, every one of which is new.
    """
    rng = np.random.default_rng(seed)
    cell, beta = kind.random(2, 8, seed=rng), rng.uniform(-0.3, 0.3, 8)
    w, previous = SimpleNamespace(**cell.weights), [f"{name}_prev" for name in cell.carries]

    def step(*inputs: Array) -> Any:
        return _STEPS[kind](*inputs, *map(numbers, forward(*inputs, w)))

    def step_backward(step: Any, *dstate: Array) -> reference.Gradients:
        found = {name: numbers(value) for name, value in backward(step, *dstate, w).items()}
        return reference.Gradients(found, step.x, tuple(found[name] for name in previous))

    cell.step, cell.step_backward = step, step_backward
    # These share their memory with the arrays, so Adam's updates reach the cell.
    weights = torch.nn.ParameterList(map(torch.from_numpy, [*cell.weights.values(), beta]))

    def loss(batch: tuple[Array, Array]) -> torch.Tensor:
        trace = reference.unroll(cell, batch[0])
        e, dh = batch[1] - trace.state[0] @ beta, np.zeros_like(trace.h)
        dh[-1] = np.outer(-2 * e / len(e), beta)
        gradients = [
            *reference.bptt(cell, trace, dh).weights.values(),
            -2 * e / len(e) @ trace.state[0],
        ]
        # Zero in value, but its gradient is the one that the learner's code found.
        pairs = zip(weights, gradients, strict=True)
        return np.mean(e**2) + sum(((p - p.detach()) * torch.tensor(g)).sum() for p, g in pairs)

    def batches() -> list[tuple[Array, Array]]:
        return [adding_problem(12, 32, seed=rng) for _ in range(25)]

    history = train(weights, loss, batches, epochs=24, learning_rate=0.03, clip=1.0)
    return pd.Series(history.training, 25 * np.arange(1, 25))
