"""What a learner calls, and what they are told."""

import os
import textwrap
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr
from importlib import import_module
from importlib.util import find_spec
from io import StringIO
from typing import Any

import numpy as np

from unrolled.checks.exercise import EXERCISES, Exercise, NotAttempted, Wrong

_solved: set[str] = set()


class CheckFailed(AssertionError):
    """An exercise was not solved, and nbgrader is marking it."""


def check(number: str, function: Callable[..., Any], *, seed: int | None = None) -> None:
    """Try `function` as the answer to exercise `number`, such as "8.1", and print the verdict.

    The inputs are new at each call, unless `seed` fixes them. While nbgrader is marking, anything
    but a correct answer raises `CheckFailed`, since a cell that only prints earns full marks.
    """
    exercise = _find(number)
    if not callable(function):
        raise TypeError(
            f'Pass the function itself, with no brackets: check("{number}", my_answer).'
        )
    _solved.discard(number)
    try:
        # nbgrader gives no marks to a cell that writes to stderr, as a harmless warning does.
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
            exercise.judge(function, np.random.default_rng(seed))
    except NotAttempted as blank:
        verdict = f"Exercise {number}: not attempted yet. {blank}"
    except Wrong as wrong:
        reason = exercise.mistakes[wrong.mistake] if wrong.mistake else wrong.reason
        reason = textwrap.fill(reason, 80, break_on_hyphens=False)
        verdict = f"Exercise {number}: not right yet.\n{reason}\n{wrong.evidence}"
    else:
        _solved.add(number)
        print(f"Exercise {number}: correct.")
        return
    if "NBGRADER_EXECUTION" in os.environ:
        raise CheckFailed(verdict.strip())
    print(verdict.strip())


def solved(*numbers: str) -> bool:
    """Whether the latest check of each exercise passed. If not, say which are still to do."""
    waiting = [number for number in numbers if _find(number) and number not in _solved]
    if waiting:
        print(f"This cell runs your own code, once the check passes for {' and '.join(waiting)}.")
    return not waiting


def _find(number: str) -> Exercise:
    chapter = f"{__package__}.chapter_{str(number).partition('.')[0]:0>2}"
    if find_spec(chapter):
        import_module(chapter)  # one chapter at a time: most need no torch
    if number not in EXERCISES:
        raise ValueError(f'No check is numbered {number!r}. Give the number as text, like "8.1".')
    return EXERCISES[number]
