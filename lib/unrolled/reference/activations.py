"""The activations φ, and their slopes."""

from collections.abc import Callable

import numpy as np

from unrolled.reference.cell import Array


def sigmoid(s: Array) -> Array:
    """σ(s) = 1 / (1 + e⁻ˢ), in a form that cannot overflow."""
    return np.exp(np.minimum(s, 0)) / (1 + np.exp(-np.abs(s)))


def relu(s: Array) -> Array:
    """(s)₊ = max(s, 0)."""
    return np.maximum(s, 0)


PHI: dict[str, Callable[[Array], Array]] = {"tanh": np.tanh, "relu": relu, "sigmoid": sigmoid}

# φ′(s) in terms of h = φ(s), which the forward step has already computed.
SLOPE: dict[str, Callable[[Array], Array]] = {
    "tanh": lambda h: 1 - h**2,
    "relu": np.sign,
    "sigmoid": lambda h: h * (1 - h),
}
