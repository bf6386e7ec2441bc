import http.client
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest

from weld_monitor.app.graph import CONSOLE_SHIFTS
from weld_monitor.console.address import Address
from weld_monitor.console.server import Console


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str


class Client:
    """Asks as the console's own pages do, unless other headers are given."""

    def __init__(self, address):
        self.address, self.url, self.cookie = address, address.url, ""

    def ask(self, path, form=None, **headers):
        sent = {"Cookie": self.cookie}
        if form is not None:
            sent |= {"Origin": self.url[:-1], "Content-Type": "application/x-www-form-urlencoded"}
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        link = http.client.HTTPConnection(self.address.host, self.address.port)
        link.request("GET" if form is None else "POST", path, urlencode(form or {}), sent)
        reply = link.getresponse()
        self.cookie = reply.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        return Reply(reply.status, reply.headers, reply.read().decode(errors="replace"))


@pytest.fixture
def serve():
    with ExitStack() as running:

        def start(records, recipe=""):
            console = Console(records, Address("127.0.0.1", 0), CONSOLE_SHIFTS, recipe)
            return Client(running.enter_context(console).address)

        yield start


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Debian's chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """The operator's panel. An error in a script fails the test."""
    with chromium.new_context(viewport={"width": 1024, "height": 600}) as context:
        opened, errors = context.new_page(), []
        opened.set_default_timeout(90_000)
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
    assert not errors
