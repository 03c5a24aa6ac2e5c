"""The commands of docs/teaching.md, from the source notebook to a CSV of marks."""

import csv
import os
import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import nbformat

EXERCISES = Path(__file__).parents[2] / "exercises"
NAME = "02-autoregression.ipynb"


def test_each_kind_of_submission_gets_the_right_marks(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def nbgrader(*arguments):
        subprocess.run(["nbgrader", *arguments], cwd=tmp_path, check=True)

    (tmp_path / "source/week1").mkdir(parents=True)
    shutil.copy(EXERCISES / "nbgrader_config.py", tmp_path)
    shutil.copy(EXERCISES / "solutions" / NAME, tmp_path / "source/week1")
    nbgrader("generate_assignment", "week1")
    released = nbformat.read(tmp_path / "release/week1" / NAME, 4)

    solved = nbformat.read(EXERCISES / "solutions" / NAME, 4).cells
    right = {c.id: c.source for c in solved if c.id.endswith("answer") and c.cell_type == "code"}
    half_right = {key: right[key] for key in ("2-1-answer", "2-2-answer", "2-3-answer")}
    half_right["2-5-answer"] = right["2-5-answer"].replace("theta - eta", "theta + eta")
    crashing = {"2-1-answer": "def lag_table(y, p):\n    return 1 / 0", "2-2-answer": "def oops(:"}
    crashing["2-3-answer"] = "def recent_level(y, n):\n    raise SystemExit"
    endless = {"2-2-answer": "def ar_forecast(*inputs):\n    while True:\n        pass"}
    # The six checked exercises carry 1, 2, 2, 2, 2 and 2 marks, and two written ones 2 and 3.
    submissions = {
        "right": (right, 11),
        "half-right": (half_right, 5),
        "blank": ({}, 0),
        "crashing": (right | crashing, 6),
        "never-ending": (right | endless, 9),
    }
    for student, (answers, _) in submissions.items():
        notebook = deepcopy(released)
        for cell in notebook.cells:
            cell.source = answers.get(cell.id, cell.source)
        (tmp_path / "submitted" / student / "week1").mkdir(parents=True)
        nbformat.write(notebook, tmp_path / "submitted" / student / "week1" / NAME)

    nbgrader("autograde", "week1", "--Execute.timeout=15")
    nbgrader("export")
    with open(tmp_path / "grades.csv") as file:
        rows = {row["student_id"]: row for row in csv.DictReader(file)}
    marks = {
        student: (float(row["score"]), float(row["max_score"])) for student, row in rows.items()
    }
    assert marks == {student: (mark, 16) for student, (_, mark) in submissions.items()}
