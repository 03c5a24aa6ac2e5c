import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from unrolled.tagging import Sentence, corpus, ewt, read_conllu
from unrolled.tagging.corpus import download_ewt

ROWS = [("1-2", "Don't", "_"), ("1", "Do", "AUX"), ("2", "n't", "PART"), ("2.1", "go", "VERB")]
TEXT = "# text = Don't\n" + "".join(f"{i}\t{w}\t_\t{tag}" + "\t_" * 6 + "\n" for i, w, tag in ROWS)
EXPECTED = [Sentence(("Do", "n't"), ("AUX", "PART"))]


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n") + "\r\n\r\n"])
def test_only_real_words_are_read(tmp_path, text):
    (tmp_path / "a.conllu").write_bytes(text.encode())
    assert read_conllu(tmp_path / "a.conllu") == EXPECTED


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "a.conllu").write_text(TEXT.replace("\t", " "))
    with pytest.raises(ValueError, match=r"Line 2 .* 1 field"):
        read_conllu(tmp_path / "a.conllu")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback stand-in for the treebank's host."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(server.body)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.body = [], TEXT.encode()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    checksum = hashlib.sha256(server.body).hexdigest()
    monkeypatch.setattr(corpus, "_EWT_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(corpus, "_EWT_SHA256", dict.fromkeys(["train", "dev", "test"], checksum))
    monkeypatch.setenv("UNROLLED_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_only_the_download_uses_the_network_and_only_once(server, tmp_path):
    with pytest.raises(FileNotFoundError, match="make data"):
        ewt("dev")
    assert not server.requests
    assert download_ewt() == download_ewt() == tmp_path / "ud-english-ewt"
    assert ewt("dev") == EXPECTED and len(server.requests) == 3


def test_a_damaged_file_is_refused_and_fetched_again(server):
    (download_ewt() / "en_ewt-ud-dev.conllu").write_text(TEXT[:20])
    with pytest.raises(FileNotFoundError, match="damaged"):
        ewt("dev")
    download_ewt()
    assert ewt("dev") == EXPECTED and server.requests[3:] == ["/en_ewt-ud-dev.conllu"]


def test_a_wrong_download_is_not_kept(server, tmp_path):
    server.body = b"something else"
    with pytest.raises(ValueError, match="SHA256"):
        download_ewt()
    assert not list(tmp_path.rglob("*.conllu"))
