"""Random inputs, with few enough digits that a learner can follow one by hand."""

from types import SimpleNamespace
from typing import Any

from numpy.random import Generator

from unrolled.checks.exercise import Array
from unrolled.reference import Cell


def normal(rng: Generator, *shape: int) -> Any:
    return rng.normal(size=shape).round(2)[()]


def state(rng: Generator, *shape: int) -> Array:
    """Values that a tanh could have produced."""
    return rng.uniform(-0.9, 0.9, shape).round(2)


def weights(kind: type[Cell], rng: Generator, d: int, H: int, **more: Any) -> SimpleNamespace:
    """A cell's weights as attributes, without the methods that would give the answer away."""
    drawn = kind.random(d, H, seed=rng).weights
    return SimpleNamespace(**{name: w.round(2) for name, w in drawn.items()}, **more)


def layer(kind: str, rng: Generator, d: int, H: int, **options: Any) -> Any:
    """One of torch's own layers, which need no compiling."""
    import torch

    from unrolled.training import seeded

    with seeded(int(rng.integers(2**31))):
        return getattr(torch.nn, kind)(d, H, **options)


def tensor(rng: Generator, *shape: int) -> Any:
    import torch

    return torch.tensor(normal(rng, *shape), dtype=torch.float32)
