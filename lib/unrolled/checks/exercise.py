"""An exercise is a judge, and the mistakes that the judge can name."""

import textwrap
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from unrolled.reference import Cell

Array = NDArray[Any]
Function = Callable[..., Any]
Judge = Callable[[Function, Generator], None]


class NotAttempted(Exception):
    """The learner's function is still the blank one."""


@dataclass
class Wrong(Exception):
    """A judge's objection: a key of the exercise's `mistakes`, or else a `reason`."""

    reason: str = ""
    evidence: str = ""
    mistake: str = ""


@dataclass(frozen=True)
class Exercise:
    judge: Judge
    mistakes: Mapping[str, str]


EXERCISES: dict[str, Exercise] = {}


def judged(number: str, /, **mistakes: str) -> Callable[[Judge], Judge]:
    """Register a judge, which tries a function and raises `Wrong` if it has an objection."""

    def register(judge: Judge) -> Judge:
        EXERCISES[number] = Exercise(judge, mistakes)
        return judge

    return register


def attempt(function: Function, /, **inputs: Any) -> Any:
    """Call the learner's function, by position, so that they may rename its arguments."""
    before = listing(inputs)
    try:
        return function(*inputs.values())
    except NotImplementedError as error:
        name = traceback.extract_tb(error.__traceback__)[-1].name
        raise NotAttempted(f"Replace the `raise` line in {name}.") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if f.filename == frames[min(1, len(frames) - 1)].filename]
        reason = f"Your function raised {type(error).__name__}: {error}"
        raise Wrong(reason, f"at: {own[-1].line}\n{before}") from error


def numbers(value: Any, name: str = "result") -> Array:
    """An array, tensor, table, list or number, as an array of floats."""
    if value is None:
        raise Wrong(f"Your {name} is None. Is a `return` missing?")
    if isinstance(value, list | tuple) and len(value):
        value = [numbers(item, name) for item in value]
    try:
        return np.array(value.tolist() if hasattr(value, "detach") else value, dtype=float)
    except (TypeError, ValueError):
        raise Wrong(f"Your {name} is not a number or a rectangular array of numbers.") from None


def unpack(result: Any, names: str) -> dict[str, Array]:
    """The several things that a function returns, under `names`, which commas separate."""
    wanted = names.split(", ")
    if result is None:
        raise Wrong(f"Your function returned None. It should end with `return {names}`.")
    result = result.tolist() if hasattr(result, "tolist") else result
    if not isinstance(result, tuple | list) or len(result) != len(wanted):
        raise Wrong(f"Return {len(wanted)} things, in this order: {names}.")
    return {name: numbers(part, name) for name, part in zip(wanted, result, strict=True)}


def require_shapes(parts: Mapping[str, Array], **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        if parts[name].shape != shape:
            raise Wrong(f"Your {name} has shape {parts[name].shape}, and should have {shape}.")


def listing(values: Mapping[str, Any]) -> str:
    """Named values, one under another, short enough to check by hand."""
    lines = []
    for name, value in values.items():
        if isinstance(value, SimpleNamespace | Cell) or hasattr(value, "_asdict"):
            parts = value._asdict() if isinstance(value, tuple) else vars(value)  # type: ignore[attr-defined]
            lines.append(listing({f"{name}.{key}": part for key, part in parts.items()}))
            continue
        if hasattr(value, "detach") or isinstance(value, np.ndarray):
            value = numbers(value)[()]
        with np.printoptions(precision=4, suppress=True, threshold=60, linewidth=70):
            text = f"{value:.6g}" if isinstance(value, float) else str(value)
        if hasattr(value, "__name__"):
            text = value.__doc__ or value.__name__
        lines.append(
            f"{name} =" + (f"\n{textwrap.indent(text, '  ')}" if "\n" in text else f" {text}")
        )
    return "\n".join(lines)


def evidence(inputs: Mapping[str, Any], expected: Any, actual: Any) -> str:
    given = f"The input was:\n{listing(inputs)}" if inputs else ""
    return f"{listing({'expected': expected, 'yours': actual})}\n{given}"
