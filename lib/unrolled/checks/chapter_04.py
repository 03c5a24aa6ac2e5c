"""Checks for "The recurrent network"."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator

from unrolled import reference
from unrolled.checks.draws import layer, normal, state, tensor, weights
from unrolled.checks.exercise import (
    Array,
    Function,
    Wrong,
    attempt,
    evidence,
    judged,
    require_shapes,
    unpack,
)
from unrolled.checks.matching import matching

TRANSPOSED = "W_h is transposed. With vectors as rows, W_h h is written h @ W_h.T."


@matching(
    "4.1",
    lambda rng, n: {"half_life": round(rng.uniform(1, 3) * n, 1)},
    kept="That is the fraction that is kept, 1 − α. Return the fraction that is replaced.",
    reciprocal="With α = 1/n, a weight falls to about 37% after n steps, not to one half.",
    approximate="log 2 / n is a good approximation for a long half-life. Solve for α exactly.",
)
def smoothing_rate(slip: str, half_life: float) -> float:
    kept = 0.5 ** (1 / half_life)
    wrong = {"kept": kept, "reciprocal": 1 / half_life, "approximate": np.log(2) / half_life}
    return wrong.get(slip, 1 - kept)


@matching(
    "4.2",
    lambda rng, n: {
        "x": normal(rng, n - 1),
        "h_prev": state(rng, n),
        "w": weights(reference.RNN, rng, n - 1, n),
    },
    transposed=TRANSPOSED,
    linear="You returned the pre-activation s. The state is tanh(s).",
    no_bias="The bias b is missing.",
    bias_outside="The bias belongs inside the tanh.",
    no_memory="The previous state is not used, so this is chapter 2's layer. Add W_h h_prev.",
)
def rnn_step(slip: str, x: Array, h_prev: Array, w: SimpleNamespace) -> Array:
    W_h = {"transposed": w.W_h.T, "no_memory": 0 * w.W_h}.get(slip, w.W_h)
    b = 0 * w.b if slip in ("no_bias", "bias_outside") else w.b
    step = reference.RNN(W_x=w.W_x, W_h=W_h, b=b).step(x, h_prev)
    return {"linear": step.s, "bias_outside": step.h + w.b}.get(slip, step.h)


@matching(
    "4.3",
    lambda rng, n: {
        "x": normal(rng, n + 2, n + 1, n - 1),
        "h_0": state(rng, n + 1, n),
        "w": weights(reference.RNN, rng, n - 1, n, beta_0=normal(rng), beta=normal(rng, n)),
    },
    returns="mu, h_T",
    not_carried="Every step starts again from h_0. Each step's state must feed the next.",
    from_zero="You start from zeros. Start from h_0, so that a run can be resumed.",
    transposed=TRANSPOSED,
    early="Your predictions are a step behind. Update the state with x_t first, then read out μ_t.",
    no_intercept="The read-out's intercept beta_0 is missing.",
)
def rnn_forward(slip: str, x: Array, h_0: Array, w: SimpleNamespace) -> tuple[Array, Array]:
    cell = reference.RNN(W_x=w.W_x, W_h=w.W_h.T if slip == "transposed" else w.W_h, b=w.b)
    trace = reference.unroll(cell, x, None if slip == "from_zero" else (h_0,))
    h = np.stack([cell.step(x_t, h_0).h for x_t in x]) if slip == "not_carried" else trace.h
    read = trace.h_prev if slip == "early" else h
    return (slip != "no_intercept") * w.beta_0 + read @ w.beta, h[-1]


@matching(
    "4.4",
    lambda rng, n: {"layer": layer("RNN", rng, 1, n), "x": tensor(rng, n, n + 2, 1)},
    across="The layer takes its first axis to be time, so the state is still flowing from one "
    "series to the next. Swap the first two axes on the way in, and back on the way out.",
    reshaped="`reshape` keeps the numbers in their order and deals them into new rows, which mixes "
    "the series. To swap two axes, use `transpose`.",
    time_first="The states are right, but time is still the first axis. Swap back to (B, T, H).",
)
def all_states(slip: str, layer: Any, x: Any) -> Any:
    B, T, d = x.shape
    if slip == "across":
        return layer(x)[0]
    if slip == "reshaped":
        return layer(x.reshape(T, B, d))[0].reshape(B, T, -1)
    h = layer(x.transpose(0, 1))[0]
    return h if slip == "time_first" else h.transpose(0, 1)


@judged(
    "4.5",
    short="Your delay is one step too short. The first unit holds x_t itself, at a delay of 0.",
    squashed="The delay is right, but each tanh on the way squashes the value. Store a tiny "
    "multiple of it, where tanh is straight, and let the read-out scale it back.",
    unscaled="The delay is right, but the output is the wrong size. The read-out must undo the "
    "factor in W_x.",
    transposed="Your W_h passes values the wrong way along the line. Entry (i, j) says how much of "
    "unit j's old value goes into unit i.",
)
def delay_line(function: Function, rng: Generator) -> None:
    for k in (2, int(rng.integers(3, 12)), 20):
        w = unpack(attempt(function, k=k), "W_x, W_h, beta")
        H = w["beta"].size
        require_shapes(w, W_x=(H, 1), W_h=(H, H), beta=(H,))
        x = np.append(1, rng.uniform(-1, 1, 99).round(2))  # 1 is the most squashed
        mu, other_way = (
            reference.unroll(reference.RNN(W_x=w["W_x"], W_h=W_h, b=np.zeros(H)), x[:, None]).h
            @ w["beta"]
            for W_h in (w["W_h"], w["W_h"].T)
        )
        if np.abs(mu[k:] - x[:-k]).max() < 0.01:
            continue
        if np.corrcoef(mu[k:], x[:-k])[0, 1] > 0.9:
            gain = w["beta"] @ np.linalg.matrix_power(w["W_h"], k) @ w["W_x"][:, 0]
            raise Wrong(mistake="squashed" if abs(gain - 1) < 0.01 else "unscaled")
        if np.corrcoef(mu[k - 1 :], x[: 1 - k])[0, 1] > 0.9:
            raise Wrong(mistake="short")
        if np.corrcoef(other_way[k:], x[:-k])[0, 1] > 0.9:
            raise Wrong(mistake="transposed")
        found = evidence({"k": k, "x": x[: k + 4]}, np.append(np.zeros(k), x[:4]), mu[: k + 4])
        raise Wrong("Your predictions are not the input from k steps ago.", found)
