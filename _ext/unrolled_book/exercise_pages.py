"""An exercise page shows the learner's notebook, with its solutions run and folded in.

The page keeps the learner's file as its source, so its download and launch links hold no answers.
"""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx

from unrolled_book.folds import BEGIN, END


def add_solutions(app: Sphinx, page: str, source: list[str]) -> None:
    path = Path(app.env.doc2path(page))
    solved = path.parent / "solutions" / path.name
    if not solved.exists():
        return
    app.env.note_dependency(str(solved))
    blank = {cell.id: cell for cell in nbformat.reads(source[0], 4).cells}
    notebook = nbformat.read(solved, 4)
    sections: list[list[NotebookNode]] = [[]]
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append([])
        sections[-1].append(cell)
    notebook.cells = sections[0] + [
        cell for cells in sections[1:] for cell in _exercise(cells, blank)
    ]
    source[0] = nbformat.writes(notebook)


def _exercise(cells: list[NotebookNode], blank: dict[str, NotebookNode]) -> list[NotebookNode]:
    """The question, the cells that the learner will meet, the hint, and then the solution."""
    answer = next(i for i, cell in enumerate(cells) if _grading(cell).get("solution"))
    (*question, hint), rest = cells[:answer], cells[answer:]
    shown, folded = [], []
    for cell in rest:
        is_answer, is_code = _grading(cell).get("solution"), cell.cell_type == "code"
        if cell.id in blank and is_code:
            shown.append(_text(f"```python\n{blank[cell.id].source}\n```"))
        elif cell.id in blank and not is_answer:
            shown.append(cell)
            continue
        if is_answer:
            lines = cell.source.split("\n")
            cell.source = "\n".join(line for line in lines if not line.endswith(" SOLUTION"))
        elif cell.id in blank:  # its code is shown above, so only its output is news
            cell.metadata.tags = ["remove-cell" if _grading(cell).get("grade") else "remove-input"]
        folded.append(cell)
    return [*question, *shown, hint, _text(f"% {BEGIN}"), *folded, _text(f"% {END}")]


def _grading(cell: NotebookNode) -> dict[str, object]:
    return cell.metadata.get("nbgrader", {})


def _text(source: str) -> NotebookNode:
    return nbformat.v4.new_markdown_cell(source)
