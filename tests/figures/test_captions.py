import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell

from unrolled.figures import captions


@pytest.mark.parametrize("static", [False, True])
def test_a_live_figure_cell_is_followed_by_its_caption(static, tmp_path, monkeypatch):
    figure = nbformat.v4.new_code_cell(metadata={"mystnb": {"figure": {"caption": "A line."}}})
    other, path = nbformat.v4.new_code_cell(), tmp_path / "chapter.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[figure, other]), path)
    monkeypatch.setenv("JPY_SESSION_NAME", str(path))
    monkeypatch.delenv("UNROLLED_STATIC", raising=False)
    if static:
        monkeypatch.setenv("UNROLLED_STATIC", "1")
    shell, shown = InteractiveShell(), []
    monkeypatch.setattr(captions, "get_ipython", lambda: shell)
    monkeypatch.setattr(captions, "display", lambda caption: shown.append(caption.data))

    captions.show_captions.__wrapped__()
    for code, cell in [("pass", other), ("pass", figure), ("1 / 0", figure)]:
        shell.run_cell(code, cell_id=cell.id)
    assert shown == ([] if static else ["> A line."])
