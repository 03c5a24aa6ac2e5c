"""Docstrings write y_{t-1} as plain text. On the library's page it becomes a real subscript."""

import re
from typing import Any

_CODE_OR_SUBSCRIPT = re.compile(r"`[^`]*`|(?<!\w)([^\W\d_]\u0303?)_(?:\{([^}]+)\}|([^\W_])(?!\w))")


def lower_subscripts(
    app: Any, what: str, name: str, thing: Any, options: Any, lines: list[str]
) -> None:
    def replace(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        return rf"{match[1]}\ :sub:`{(match[2] or match[3]).replace('-', '−')}`\ "

    lines[:] = [_CODE_OR_SUBSCRIPT.sub(replace, line) for line in lines]
