"""Links to Binder, Colab and the source, for the GitHub repository that the book is built in."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

_FIRST = "lab/tree/chapters/01-regression-on-time.ipynb"
_REMOTE = re.compile(
    r"(?:https://|ssh://)?(?:[^@/]+@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


def github_repository(root: Path) -> str | None:
    """Its "owner/name", from GitHub Actions or from the clone's origin."""
    if "GITHUB_REPOSITORY" in os.environ:
        return os.environ["GITHUB_REPOSITORY"]
    if not (root / ".git").exists():  # or git would answer for some repository further up
        return None
    command = ["git", "-C", str(root), "config", "remote.origin.url"]
    found = _REMOTE.fullmatch(
        subprocess.run(command, capture_output=True, text=True).stdout.strip()
    )
    return found[1] if found else None


def add_links(app: Sphinx, config: Config) -> None:
    name = github_repository(Path(app.srcdir))
    url, launch = "", ""
    if name:
        url = f"https://github.com/{name}"
        hosts = {
            "binderhub_url": "https://mybinder.org",
            "colab_url": "https://colab.research.google.com",
        }
        config.html_theme_options["launch_buttons"] |= hosts
        launch = (
            f"The book's source is at <{url}>. To run it with nothing to install, "
            f"[open it on Binder](https://mybinder.org/v2/gh/{name}/main?urlpath={_FIRST}), or use "
            "the rocket at the top of a chapter's web page. Binder has room for three open "
            "notebooks at a time. It keeps nothing, so download any that you change."
        )
    config.html_theme_options |= {"repository_url": url, "use_repository_button": bool(name)}
    config.myst_substitutions = {"launch": launch}


def launch_notebooks_only(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """The theme takes the landing page for a notebook, which Colab could not open."""
    if context.get("page_source_suffix") != ".ipynb":
        buttons = context.get("header_buttons", [])
        buttons[:] = [button for button in buttons if button.get("label") != "launch-buttons"]
