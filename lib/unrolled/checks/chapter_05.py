"""Checks for "Backpropagation through time"."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator

from unrolled import reference
from unrolled.checks.draws import layer, normal, state, tensor, weights
from unrolled.checks.exercise import Array
from unrolled.checks.matching import Inputs, matching

WRONG_WAY = (
    "The gradient goes back through W_h the wrong way. Forwards it is h @ W_h.T, so backwards it "
    "is ds @ W_h."
)
NEW_STATE = "dW_h uses the new state. W_h multiplied the previous one, h_{t-1}."
WRAPPED = "At the first step, h[t - 1] is h[-1], the last state. It should be h_0, which is 0."
TANH_TWICE = "You applied tanh to h, which has been through it already. The slope is 1 − h²."


def _cell(w: SimpleNamespace) -> reference.RNN:
    return reference.RNN(W_x=w.W_x, W_h=w.W_h, b=w.b)


def _one_step(rng: Generator, n: int) -> Inputs:
    w = weights(reference.RNN, rng, n - 1, n)
    x, h_prev = normal(rng, n + 1, n - 1), state(rng, n + 1, n)
    h = _cell(w).step(x, h_prev).h
    return {"dh": normal(rng, n + 1, n), "x": x, "h_prev": h_prev, "h": h, "w": w}


@matching(
    "5.2",
    _one_step,
    returns="dW_h, dW_x, db, dh_prev",
    no_slope="You used dh as if it were ds. Go back through the tanh first, with rule 2.",
    tanh_twice=TANH_TWICE,
    new_state=NEW_STATE,
    transposed="dW_h is transposed. Its rows go with the entries of ds: it is ds.T @ h_prev.",
    averaged="You averaged over the batch. Each row is one more use of the weights, so add.",
    wrong_way=WRONG_WAY,
)
def step_backward(
    slip: str, dh: Array, x: Array, h_prev: Array, h: Array, w: SimpleNamespace
) -> tuple[Array, ...]:
    cell = _cell(w)
    output = {"no_slope": 0 * h, "tanh_twice": np.tanh(h)}.get(slip, h)
    step = cell.step(x, h if slip == "new_state" else h_prev)._replace(h=output)
    if slip == "wrong_way":
        cell.W_h = cell.W_h.T
    back = cell.step_backward(step, dh)
    dW_h, dW_x, db = (back.weights[name] for name in ("W_h", "W_x", "b"))
    n = len(x) if slip == "averaged" else 1
    return dW_h.T if slip == "transposed" else dW_h / n, dW_x / n, db / n, back.state[0]


def _one_run(rng: Generator, n: int) -> Inputs:
    w, x = weights(reference.RNN, rng, n - 1, n), normal(rng, n + 1, n - 1)
    return {
        "immediate": normal(rng, n + 1, n),
        "x": x,
        "h": reference.unroll(_cell(w), x).h,
        "w": w,
    }


@matching(
    "5.3",
    _one_run,
    returns="dW_h, dW_x, db",
    last_step="This is the last step's gradient; sum over time. A shared weight collects a term "
    "from every use.",
    overwritten="This is the first step's term alone. Each pass of your loop overwrites the "
    "gradients: use +=.",
    shortcut="This is the chapter's shortcut. Each state's total gradient also includes what comes "
    "back from the next step.",
    short="Your loop stops before row 0, which adds nothing to dW_h but does add to dW_x and db.",
    before_tanh="You send dh back to the previous step. It must go through the tanh first.",
    forwards="Your loop runs forwards in time. Gradients flow from the last step to the first.",
    wrapped=WRAPPED,
    new_state=NEW_STATE,
    tanh_twice=TANH_TWICE,
    wrong_way=WRONG_WAY,
)
def bptt(slip: str, immediate: Array, x: Array, h: Array, w: SimpleNamespace) -> tuple[Array, ...]:
    T, ds, carried = len(x), np.zeros_like(h), 0
    W_h = {"shortcut": 0 * w.W_h, "wrong_way": w.W_h.T}.get(slip, w.W_h)
    slope = 1 - (np.tanh(h) if slip == "tanh_twice" else h) ** 2
    for t in range(T) if slip == "forwards" else reversed(range(T)):
        dh = immediate[t] + carried
        ds[t] = slope[t] * dh
        carried = (dh if slip == "before_tanh" else ds[t]) @ W_h
    h_prev = np.vstack([h[-1] * (slip == "wrapped"), h[:-1]])
    kept = {"last_step": slice(-1, None), "overwritten": slice(1), "short": slice(1, T)}.get(
        slip, slice(T)
    )
    ds, h_prev = ds[kept], (h if slip == "new_state" else h_prev)[kept]
    return ds.T @ h_prev, ds.T @ x[kept], ds.sum(axis=0)


@matching(
    "5.4",
    lambda rng, n: {
        "layer": layer("RNN", rng, 1, n),
        "x": tensor(rng, 3 * n, 1),
        "y": tensor(rng, 3 * n, n),
        "tau": n,
    },
    crashes={"a second time": "attached"},
    attached="The state still remembers how it was computed, so the second backward pass runs on "
    "into the first chunk. Detach it, and keep the result: state = state.detach().",
    retained="retain_graph=True silences the error, but the gradient now crosses every cut, and "
    "each chunk costs more than the last. Detach the state.",
    retained_only="retain_graph=True silences the error, but the gradient now crosses every cut. "
    "Detach the state, and then look for the second bug.",
    reset="You start each chunk from zeros, which cuts the state as well as the gradient.",
    accumulated="The state is handled well, but each gradient includes all the earlier ones, "
    "because backward() adds to what is stored. Clear them with zero_grad().",
)
def chunk_gradients(slip: str, layer: Any, x: Any, y: Any, tau: int) -> list[Any]:
    carried, gradients = None, []
    for inputs, targets in zip(x.split(tau), y.split(tau), strict=True):
        h, carried = layer(inputs, None if slip == "reset" else carried)
        if slip not in ("accumulated", "retained_only"):
            layer.zero_grad()
        (targets - h).square().mean().backward(retain_graph=True)
        gradients.append(layer.weight_hh_l0.grad.clone())
        carried = carried if slip.startswith("retained") else carried.detach()
    return gradients


@matching(
    "5.6",
    lambda rng, n: {
        "x": normal(rng, n + 1, n, 1),
        "y": normal(rng, n + 1, n),
        "w": weights(reference.RNN, rng, 1, n, beta=normal(rng, n)),
    },
    total="You differentiated the sum of squares. The loss is their mean over all T × B entries.",
    per_sequence="You divided by T alone. The loss is the mean over all T × B entries.",
    sign="The sign is reversed. The derivative of (y − μ)² with respect to μ is −2(y − μ).",
    shortcut="The read-out's gradient is right, but the cell's has no terms from the future.",
    wrapped=WRAPPED,
    new_state=NEW_STATE,
    wrong_way=WRONG_WAY,
)
def all_gradients(slip: str, x: Array, y: Array, w: SimpleNamespace) -> dict[str, Any]:
    trace = reference.unroll(_cell(w), x)
    factor = {"total": y.size, "per_sequence": y.shape[1], "sign": -1}.get(slip, 1)
    dmu = -2 * factor / y.size * (y - trace.h @ w.beta)[..., None]
    runs = [bptt(slip, dmu[:, b] * w.beta, x[:, b], trace.h[:, b], w) for b in range(y.shape[1])]
    dW_h, dW_x, db = (sum(parts) for parts in zip(*runs, strict=True))
    return {"beta": np.sum(dmu * trace.h, axis=(0, 1)), "W_h": dW_h, "W_x": dW_x, "b": db}


@matching(
    "5.7",
    lambda rng, n: {"x": normal(rng, n + 2), "w_h": round(rng.uniform(0.5, 1.2), 2)},
    immediate="That treats h_{t-1} as data. It depends on w_h too, so the product w_h h_{t-1} has "
    "two terms in its derivative.",
    new_state="Your derivative uses the new state where it needs the old one. Update it before you "
    "overwrite h, or keep both.",
    old_slope="The slope is that of this step's tanh, 1 − h_t², not the previous step's.",
    no_slope="That is the derivative of the pre-activation. Multiply by the slope of the tanh.",
    no_weight="The old derivative reaches s_t through w_h, so it must be multiplied by w_h.",
)
def sensitivities(slip: str, x: Array, w_h: float) -> list[float]:
    h, derivatives = 0.0, [0.0]
    for x_t in x:
        old, h = h, np.tanh(w_h * h + x_t)
        carried = {"immediate": 0, "no_weight": 1}.get(slip, w_h) * derivatives[-1]
        slope = 1 - {"old_slope": old, "no_slope": 0}.get(slip, h) ** 2
        derivatives.append(slope * ((h if slip == "new_state" else old) + carried))
    return derivatives[1:]
