"""A participant on a slow line: the wait for the first sound, and the memory that a run holds.

    python -m tests.benchmarks.participant [--trials 4] [--jspsych]

The study is `replication` without its training. It plays in real time, so all 192 trials take half
an hour. `--jspsych` adds jsPsych, from npm, preloading the same sounds, which takes three minutes.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.request import urlretrieve

from playwright.sync_api import sync_playwright

from experiment.store.studies.installing import install
from experiment.study_file.loading import load_upload
from tests.support.browsers import chromium_options
from tests.support.server import Server, free_port, wait_until
from tests.support.site import Site

SLOW_LINE = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1.6e6 / 8,
    "uploadThroughput": 750e3 / 8,
}
STUDIES = {
    "replication": 'based_on = "replication"\ntraining = 0',
    "large": 'based_on = "many-standards"\npositions = [2, 3, 4, 5, 6]\n'
    "transpositions = [0, 2, 4, -1, -3]",
}
# Holds buffers weakly, so that it sees what the page keeps.
METER = """
const meter = (window.meter = { decoded: [], scheduling: [] });
const decode = BaseAudioContext.prototype.decodeAudioData;
BaseAudioContext.prototype.decodeAudioData = async function (...given) {
  const buffer = await decode.apply(this, given);
  meter.decoded.push(new WeakRef(buffer));
  const requests = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
  const bytes = requests.reduce((sum, request) => sum + request.transferSize, 0);
  meter.first ??= { ms: performance.now(), bytes };
  return buffer;
};
meter.heldBytes = () => {
  gc();
  return meter.decoded.reduce((sum, held) => sum + 4 * (held.deref()?.length ?? 0), 0);
};
addEventListener("keydown", (event) => (meter.ratedAt = event.timeStamp), true);
addEventListener("click", () => (meter.ratedAt = null), true);
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  if (meter.ratedAt) {
    meter.scheduling.push([performance.now() - meter.ratedAt, when - this.context.currentTime]);
  }
  meter.ratedAt = null;
  return start.call(this, when);
};
"""
JSPSYCH_PAGE = """<!doctype html><body></body>
<script src="node_modules/jspsych/dist/index.browser.min.js"></script>
<script src="node_modules/@jspsych/plugin-preload/dist/index.browser.min.js"></script>
<script>
  initJsPsych({{ on_finish: () => (window.readyAt = performance.now()) }})
    .run([{{ type: jsPsychPreload, audio: {files} }}]);
</script>"""


def slow_page(browser):
    page = browser.new_page()
    page.add_init_script(METER)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", SLOW_LINE)
    page.set_default_timeout(900_000)
    return page


def open_study(browser, url, name):
    page = slow_page(browser)
    page.goto(f"{url}/s/{name}")
    first = page.wait_for_function("() => meter.first").json_value()
    print(f"{name}: first sound ready after {first['ms'] / 1000:.2f} s, {first['bytes']:,} bytes")
    return page


def take_trials(page, trials):
    page.click("#agree")
    page.wait_for_selector("#questions")
    for box in page.locator(".declines").all():
        box.check()
    for button in ("#questionnaire button", "#understood", "#volume-play", "#volume-done.primary"):
        page.click(button)
    held = []
    while len(held) < trials:
        found = page.wait_for_selector("#message-actions button:enabled:visible, .answering")
        if found.get_attribute("id") != "listening":
            found.click()
            continue
        held.append(page.evaluate("meter.heldBytes()"))
        page.keyboard.press(str(len(held) % 5 + 1))
    page.wait_for_timeout(3000)
    delays, pauses = zip(*page.evaluate("meter.scheduling"), strict=True)
    print(f"  next stimulus scheduled {statistics.median(delays):.1f} ms after a rating", end=" ")
    print(f"(at most {max(delays):.1f}), after a pause of {min(pauses):.3f} to {max(pauses):.3f} s")
    print(f"  decoded audio held: at most {max(held) / 1e6:.1f} MB over {trials} trials")
    page.close()


def run_jspsych(browser, url, sounds, folder):
    command = [
        "npm",
        "install",
        "--silent",
        "--prefix",
        folder,
        "jspsych@8",
        "@jspsych/plugin-preload",
    ]
    subprocess.run(command, check=True)
    files = [f"{sound}.flac" for sound in sounds]
    for file in files:
        urlretrieve(f"{url}/audio/{file}", folder / file)
    (folder / "index.html").write_text(JSPSYCH_PAGE.format(files=json.dumps(files)))
    port = str(free_port())
    serve = [sys.executable, "-u", "-m", "http.server", port, "-b", "127.0.0.1", "-p", "HTTP/1.1"]
    with subprocess.Popen(
        serve, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as files_server:
        try:
            wait_until(files_server.stdout.readline)
            page = slow_page(browser)
            page.goto(f"http://127.0.0.1:{port}/")
            ready = page.wait_for_function("() => window.readyAt").json_value()
            held = page.evaluate("meter.heldBytes()")
        finally:
            files_server.terminate()
    size = sum((folder / file).stat().st_size for file in files)
    print(f"jsPsych: first sound ready after {ready / 1000:.1f} s, {size:,} bytes")
    print(f"  decoded audio held: {held / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4)
    parser.add_argument("--jspsych", action="store_true")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Site(Path(folder, "instance"))) as site,
        sync_playwright() as playwright,
    ):
        for name, text in STUDIES.items():
            study_file = load_upload({f"{name}.toml": text.encode()})
            print(f"{name}: {len(study_file.plan.stimuli):,} stimuli")
            with site.inside():
                install(study_file)
        options = chromium_options()
        options["args"] = [*options["args"], "--js-flags=--expose-gc"]
        browser = playwright.chromium.launch(**options)
        with Server(site.folder) as server:
            open_study(browser, server.url, "large").close()
            take_trials(open_study(browser, server.url, "replication"), arguments.trials)
            rows = site.exported("replication")
            interrupted = sum(int(row["interruptions"]) for row in rows)
            print(f"  {len(rows)} ratings in the export, with {interrupted} interruptions")
            if arguments.jspsych:
                sounds = {trial["sound"] for trial in site.visitor("replication").start({}).trials}
                run_jspsych(browser, server.url, sorted(sounds), Path(folder))


if __name__ == "__main__":
    main()
