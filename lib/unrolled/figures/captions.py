"""Captions in a live notebook. They are cell metadata, which only the built book would show."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import Markdown, display


@cache  # once is enough, however often the first cell is run
def show_captions() -> None:
    """From now on, follow each figure cell's output with its caption."""
    shell, path = get_ipython(), Path(os.environ.get("JPY_SESSION_NAME", ""))  # set by Jupyter
    if (
        shell is None
        or path.suffix != ".ipynb"
        or not path.exists()
        or "UNROLLED_STATIC" in os.environ
    ):
        return
    captions = {
        cell.get("id"): cell["metadata"].get("mystnb", {}).get("figure", {}).get("caption")
        for cell in json.loads(path.read_bytes())["cells"]
    }

    def after_cell(result: Any) -> None:
        if result.success and (caption := captions.get(result.info.cell_id)):
            display(Markdown(f"> {caption}"))

    shell.events.register("post_run_cell", after_cell)
