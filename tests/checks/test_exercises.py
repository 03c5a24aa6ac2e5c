"""Each check passes the solution, waits on the blank, and names each mistake that it knows."""

import ast
import re
import tomllib
from functools import cache
from pathlib import Path

import nbformat
import pytest

from unrolled.checks import check
from unrolled.checks.exercise import EXERCISES

FOLDER = Path(__file__).parents[2] / "exercises"
SLIPS = tomllib.loads(Path(__file__).with_name("slips.toml").read_text("utf-8"))
SEEDS = range(4)


@cache
def cells(folder):
    notebooks = [nbformat.read(path, 4) for path in sorted(folder.glob("*.ipynb"))]
    return {cell.id: cell.source for notebook in notebooks for cell in notebook.cells}


SOLUTIONS = cells(FOLDER / "solutions")
CHECKED = dict(re.findall(r'^check\("(.+)", (\w+)\)$', "\n".join(SOLUTIONS.values()), re.M))


def answer(number, edits=(), *, notebook=SOLUTIONS, buggy=False):
    """One exercise's function, with nothing from any other exercise in reach."""
    name, cell, namespace = CHECKED[number], number.replace(".", "-"), {}
    exec(notebook[f"{number.partition('.')[0]}-setup"], namespace)
    source = notebook[f"{cell}-answer"]
    if buggy:
        source, name = ast.unparse(ast.parse(notebook[f"{cell}-given"]).body[0]), f"buggy_{name}"
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert source.count(old) == 1, f"{old!r} must occur once in the solution"
        source = source.replace(old, new)
    exec(source, namespace)
    return namespace[name]


def verdicts(number, function, capsys):
    found = set()
    for seed in SEEDS:
        check(number, function, seed=seed)
        found.add(" ".join(capsys.readouterr().out.split()))
    return found


@pytest.mark.parametrize("number", CHECKED)
def test_the_solution_passes(number, capsys):
    assert verdicts(number, answer(number), capsys) == {f"Exercise {number}: correct."}


@pytest.mark.parametrize("number", CHECKED)
def test_the_blank_is_not_attempted_yet(number, capsys):
    (verdict,) = verdicts(number, answer(number, notebook=cells(FOLDER)), capsys)
    assert verdict.startswith(f"Exercise {number}: not attempted yet.")


@pytest.mark.parametrize(("number", "slip"), [(n, slip) for n in SLIPS for slip in SLIPS[n]])
def test_each_mistake_gets_its_own_message(number, slip, capsys):
    edits = SLIPS[number][slip]
    found = verdicts(number, answer(number, edits, buggy=not edits), capsys)
    assert found == {f"Exercise {number}: not right yet. {EXERCISES[number].mistakes[slip]}"}


@pytest.mark.parametrize("number", CHECKED)
def test_no_mistake_is_untested_or_shares_a_message(number):
    check(number, lambda *_: None)
    mistakes = EXERCISES[number].mistakes
    assert set(mistakes) == set(SLIPS[number])
    assert len(set(mistakes.values())) == len(mistakes)


@pytest.mark.parametrize(
    "junk", [None, 0, "text", [], [[1], [2, 3]], {"a": 1}, (1, 2), float("nan")]
)
def test_junk_never_passes_and_never_breaks_a_check(junk, capsys):
    for number in CHECKED:
        check(number, lambda *_: junk, seed=0)
        assert capsys.readouterr().out.startswith(f"Exercise {number}: not right yet.")
