"""The gated recurrent unit, in its two forms."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unrolled.reference.activations import sigmoid
from unrolled.reference.cell import Array, Cell, Gradients, gate_gradients, outer, total


class GRUStep(NamedTuple):
    """Everything that one step computes."""

    x: Array
    h_prev: Array
    g: Array  # reset gate
    z: Array  # update gate
    h_tilde: Array
    h: Array


@dataclass(kw_only=True, eq=False)
class GRU(Cell):
    """The book's GRU, which resets the state *before* the product with W_h.

    `W_x` (H, d), `W_h` (H, H) and `b` (H,) make the candidate. The reset gate has `W_xg`, `W_hg`
    and `b_g`, and the update gate `W_xz`, `W_hz` and `b_z`, of the same shapes.

    `step` returns `g`, `z`, `h_tilde` and `h` by name. From ∂loss/∂h_t, `step_backward` gives the
    gradients of the weights, x_t and h_{t-1}.
    """

    W_xg: Array
    W_hg: Array
    b_g: Array
    W_xz: Array
    W_hz: Array
    b_z: Array

    def step(self, x: Array, h_prev: Array) -> GRUStep:
        self._check(x, h_prev)
        g = sigmoid(h_prev @ self.W_hg.T + x @ self.W_xg.T + self.b_g)
        z = sigmoid(h_prev @ self.W_hz.T + x @ self.W_xz.T + self.b_z)
        h_tilde = np.tanh(self.recall(h_prev, g) + x @ self.W_x.T + self.b)
        h = z * h_prev + (1 - z) * h_tilde
        return GRUStep(x, h_prev, g, z, h_tilde, h)

    def step_backward(self, step: GRUStep, dh: Array) -> Gradients:
        x, h_prev, g, z, h_tilde, _ = step
        self._check(x, dh)
        ds = dh * (1 - z) * (1 - h_tilde**2)
        weights, dh_recalled, dg = self.recall_backward(h_prev, g, ds)
        ds_g = dg * g * (1 - g)
        ds_z = dh * (h_prev - h_tilde) * z * (1 - z)

        weights |= {"W_x": outer(ds, x), "b": total(ds)}
        weights |= gate_gradients("g", ds_g, h_prev, x)
        weights |= gate_gradients("z", ds_z, h_prev, x)
        dx = ds @ self.W_x + ds_g @ self.W_xg + ds_z @ self.W_xz
        dh_prev = dh * z + dh_recalled + ds_g @ self.W_hg + ds_z @ self.W_hz
        return Gradients(weights, x=dx, state=(dh_prev,))

    def recall(self, h_prev: Array, g: Array) -> Array:
        """What the candidate sees of the past: W_h (h_{t-1} ⊙ g_t)."""
        return (h_prev * g) @ self.W_h.T

    def recall_backward(
        self, h_prev: Array, g: Array, ds: Array
    ) -> tuple[dict[str, Array], Array, Array]:
        """The gradients of `recall`'s weights, of h_{t-1} and of g_t."""
        d_product = ds @ self.W_h
        return {"W_h": outer(ds, h_prev * g)}, d_product * g, d_product * h_prev


@dataclass(kw_only=True, eq=False)
class ResetAfterGRU(GRU):
    """torch's GRU, which resets *after* the product and so has room for a second bias.

    It has the weights of `GRU`, and `b_h` of shape (H,). `recall_backward` gives the gradients of
    `W_h` and `b_h`, of h_{t-1} and of g_t.
    """

    b_h: Array

    def recall(self, h_prev: Array, g: Array) -> Array:
        """What the candidate sees of the past: g_t ⊙ (W_h h_{t-1} + b_h)."""
        return g * (h_prev @ self.W_h.T + self.b_h)

    def recall_backward(
        self, h_prev: Array, g: Array, ds: Array
    ) -> tuple[dict[str, Array], Array, Array]:
        weights = {"W_h": outer(ds * g, h_prev), "b_h": total(ds * g)}
        return weights, (ds * g) @ self.W_h, ds * (h_prev @ self.W_h.T + self.b_h)
