"""The usual judge: compare with the right answer, and then with each known way of being wrong."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator

from unrolled.checks.exercise import (
    Array,
    Function,
    Wrong,
    attempt,
    evidence,
    judged,
    numbers,
    unpack,
)

Inputs = dict[str, Any]
Parts = dict[str, Array]
_SIZES = (2, 3, 4, 5, 6)  # the smallest first, since the first failure is the one shown


def matching(
    number: str,
    draw: Callable[[Generator, int], Inputs],
    /,
    *,
    returns: str = "",
    observe: Callable[[Any, Inputs], Any] = lambda result, _: result,
    crashes: Mapping[str, str] | None = None,
    **mistakes: str,
) -> Callable[[Function], Function]:
    """Register `answer(slip, **inputs)`, which is right for "" and makes each named mistake.

    `draw(rng, size)` makes one set of inputs. `returns` names the parts of a tuple. `observe`
    picks what to compare from the result and the inputs as they were left. `crashes` maps words
    of an error's message to a mistake.
    """

    def register(answer: Function) -> Function:
        def run(function: Function, inputs: Inputs) -> Any:
            inputs = deepcopy(inputs)
            return observe(function(**inputs), inputs)

        def outcome(slip: str, inputs: Inputs) -> Parts:
            return _parts(run(lambda **given: answer(slip, **given), inputs), returns)

        @judged(number, **mistakes)
        def judge(function: Function, rng: Generator) -> None:
            trials = [draw(rng, size) for size in _SIZES]
            right = [outcome("", inputs) for inputs in trials]
            try:
                results = [run(lambda **given: attempt(function, **given), t) for t in trials]
            except Wrong as wrong:
                known = [key for words, key in (crashes or {}).items() if words in wrong.reason]
                raise (Wrong(mistake=known[0]) if known else wrong) from None
            theirs = [_parts(result, returns, like=right[0]) for result in results]

            names = list(right[0])
            differing = [name for name in names if not _agree(theirs, right, [name])]
            if not differing:
                return
            if all(any(_agree(theirs, right, [a], b) for a in names) for b in names) and returns:
                raise Wrong(f"The values are right, but the order should be {returns}.")
            slips = {slip: [outcome(slip, inputs) for inputs in trials] for slip in mistakes}
            # With two mistakes at once, the first wrong part may still give one of them away.
            for compared in (names, names[: names.index(differing[0]) + 1]):
                for slip, wrong_answers in slips.items():
                    if _agree(theirs, wrong_answers, compared):
                        raise Wrong(mistake=slip)
            raise _difference(differing[0], trials, right, theirs)

        return answer

    return register


def _parts(result: Any, returns: str, like: Parts | None = None) -> Parts:
    if returns:
        return unpack(result, returns)
    result = vars(result) if isinstance(result, SimpleNamespace) else result
    if like is not None and "result" not in like:
        if not isinstance(result, Mapping):
            raise Wrong(f"Return a dict with the keys {', '.join(map(repr, like))}.")
        if missing := [name for name in like if name not in result]:
            raise Wrong(f"Your dict has no {', '.join(map(repr, missing))}.")
        return {name: numbers(result[name], name) for name in like}
    if like is None and isinstance(result, Mapping):
        return {name: numbers(part, name) for name, part in result.items()}
    return {"result": numbers(result)}


def close(a: Array, b: Array) -> bool:
    """Equal, but for the rounding of 32-bit arithmetic."""
    same_shape = a.shape == b.shape or a.size == b.size == 1
    # Whether an overflow ends as NaN or as infinity depends on how the same formula is written.
    a, b = (np.where(np.isfinite(array), array, np.nan) for array in (a, b))
    return same_shape and np.allclose(a, b, rtol=1e-4, atol=1e-5, equal_nan=True)


def _agree(these: list[Parts], those: list[Parts], names: list[str], other: str = "") -> bool:
    pairs = zip(these, those, strict=True)
    return all(close(a[name], b[other or name]) for a, b in pairs for name in names)


def _difference(name: str, trials: list[Inputs], right: list[Parts], theirs: list[Parts]) -> Wrong:
    """What can be said of a mistake that has no name."""
    inputs, expected, actual = next(
        (inputs, a[name], b[name])
        for inputs, a, b in zip(trials, right, theirs, strict=True)
        if not close(b[name], a[name])
    )
    reason = f"Your {name} differs from the expected one."
    if actual.shape != expected.shape:
        reason = f"Your {name} has shape {actual.shape}, and should have {expected.shape}."
    elif not np.isfinite(actual[np.isfinite(expected)]).all():
        reason = f"Your {name} has NaN or infinity where it should have a number."
    elif expected.size > 1 and close(actual.T, expected):
        reason = f"Your {name} is the transpose of the expected one."
    elif expected.size > 1 and np.isfinite(expected).all() and expected.any() and actual.any():
        factor = np.sum(actual * expected) / np.sum(expected**2)
        if close(actual, factor * expected):
            reason = f"Here your {name} is exactly {factor:.4g} times the expected one."
    if earlier := list(right[0])[: list(right[0]).index(name)]:
        reason += f" These are right: {', '.join(earlier)}."
    return Wrong(reason, evidence(inputs, expected, actual))
