"""Real browsers, and a real server for them that a module's tests share."""

import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from selenium import webdriver

from tests.support.server import Server, wait_until
from tests.support.site import Site

AXE = Path(__file__).parents[1] / "node_modules" / "axe-core" / "axe.min.js"
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # no test can leave this machine
]

expect.set_options(timeout=30_000)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"{names[-1]} is not installed")


def chromium_options():
    return {"executable_path": program("chromium-browser", "chromium"), "args": CHROMIUM_FLAGS}


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def chromium(playwright):
    with closing(playwright.chromium.launch(**chromium_options())) as browser:
        yield browser


@pytest.fixture
def new_page(chromium):
    """Opens a page in a browser profile of its own. A script error fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(chromium.new_context(**options))
        contexts[-1].on("weberror", lambda error: errors.append(error.error.stack))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def with_sound_card(tmp_path):
    """An environment with a silent sound card. Without one, Firefox's audio clock never starts."""
    socket = tmp_path / "pulse-socket"
    environment = os.environ | {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    modules = ["module-null-sink", f"module-native-protocol-unix auth-anonymous=1 socket={socket}"]
    command = [program("pulseaudio"), "-n", "--exit-idle-time=-1"]
    command += [f"--load={module}" for module in modules]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as card:
        try:
            wait_until(socket.exists)
            yield environment | {"PULSE_SERVER": f"unix:{socket}"}
        finally:
            card.terminate()


@pytest.fixture
def firefox(with_sound_card):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)  # no test can leave this machine
    service = webdriver.FirefoxService(program("geckodriver"), env=with_sound_card)
    with webdriver.Firefox(options, service) as browser:
        yield browser


@pytest.fixture
def webkit(with_sound_card, tmp_path):
    """WebKitGTK, which shares Safari's engine. It needs a display, so it gets a virtual one."""
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as screen:
        try:
            environment = with_sound_card | {"DISPLAY": f":{int(screen.stdout.readline())}"}
            options = webdriver.WebKitGTKOptions()
            service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=environment)
            with webdriver.WebKitGTK(options, service) as browser:
                yield browser
        finally:
            screen.terminate()


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """A Site that is also being served, at `live.url`."""
    with closing(Site(tmp_path_factory.mktemp("live") / "instance")) as site:
        site.add()
        with Server(site.folder, "tiny") as site.server:
            site.url = site.server.url
            yield site


def axe_violations(page):
    if not AXE.exists():
        pytest.skip("axe-core is not installed: npm install --prefix tests")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    results = page.evaluate("tags => axe.run({runOnly: tags})", WCAG_22_AA)
    return [(v["id"], node["html"]) for v in results["violations"] for node in v["nodes"]]
