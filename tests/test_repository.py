import subprocess

import pytest

from unrolled_book.repository import github_repository


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("https://github.com/owner/name", "owner/name"),
        ("https://github.com/owner/my.book.git", "owner/my.book"),
        ("https://user:secret@github.com/owner/name.git/", "owner/name"),
        ("git@github.com:owner/name.git", "owner/name"),
        ("ssh://git@github.com/owner/name", "owner/name"),
        ("https://gitlab.com/owner/name.git", None),
        ("/clones/github.com/owner/name", None),
        (None, None),
    ],
)
def test_only_a_github_origin_gives_links(remote, name, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    if remote:
        subprocess.run(["git", "remote", "add", "origin", remote], cwd=tmp_path, check=True)
    assert github_repository(tmp_path) == name
    (tmp_path / "unpacked").mkdir()
    assert github_repository(tmp_path / "unpacked") is None


def test_github_actions_names_its_own_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/fork")
    assert github_repository(tmp_path) == "owner/fork"
