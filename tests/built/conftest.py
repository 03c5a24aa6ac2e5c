"""The built site, served on loopback and opened in Chromium."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync", "--no-first-run"]


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site():
    handler = partial(Handler, directory=Path(__file__).parents[2] / "_build/html")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("google-chrome") or shutil.which("chromium")
    assert path, "Install Chromium, or set CHROMIUM to the path of a browser that is based on it."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def visit(browser, site):
    """Open a page, and keep a list of what goes wrong on it and of what it loads."""

    def visit(name, width=1400, scheme="light"):
        page = browser.new_page(viewport={"width": width, "height": 900}, color_scheme=scheme)
        page.troubles, page.loaded = [], []

        def refuse(route):
            page.troubles.append(f"request to {route.request.url}")
            route.abort()

        page.route(lambda url: not url.startswith(site), refuse)
        page.on("request", lambda request: page.loaded.append(request.url.removeprefix(site)))
        page.on("pageerror", lambda error: page.troubles.append(str(error)))
        page.on("console", lambda m: m.type == "error" and page.troubles.append(m.text))
        page.goto(site + name)
        page.evaluate(
            "window.MathJax?.startup?.promise.then(() => document.fonts.ready).then(() => 0)"
        )
        return page

    return visit
