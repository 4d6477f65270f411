"""How soon each dashboard page answers with 1,000 participants, and how long its jobs take.

    python -m tests.benchmarks.dashboard [PARTICIPANTS]

The ratings are made up. Times are of whole replies from a real server: the first after it starts,
and the median of the next nine.
"""

import os
import re
import sys
import tempfile
import time
from contextlib import closing
from http.cookiejar import CookieJar
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.benchmarks.export import fill
from tests.support.experimenter import password_of
from tests.support.server import Server
from tests.support.site import Site

STUDY = "studies/replication"
PAGES = {
    "studies": ("", None),
    "overview": (f"{STUDY}/", None),
    "participants": (f"{STUDY}/participants", None),
    "flagged participants": (f"{STUDY}/participants?show=flagged", None),
    "one participant": ("runs/1", None),
    "find": ("find", {"who": "P7X"}),
    "stimuli": (f"{STUDY}/stimuli", None),
    "notation": (f"{STUDY}/stimuli/major1_note4_up1_t0/comparison.svg", None),
    "results": (f"{STUDY}/results", None),
    "export": (f"{STUDY}/export", None),
    "upload": ("upload", None),
    "check of a draft": (
        "design/check",
        {"text": 'based_on = "replication"', "file_name": "a.toml"},
    ),
}
JOBS = {
    "export the dataset": (f"{STUDY}/export", {"what": "dataset"}),
    "export the ratings": (f"{STUDY}/export", {"what": "ratings"}),
    "refit": (f"{STUDY}/fit", {}),
    "simulate and fit": (f"{STUDY}/fit", {"simulate": ""}),
}


class Browser:
    def __init__(self, url, password):
        self.url, self.form = url, {}
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        for form in (None, {"password": password}):
            page = self.send("sign-in?next=/dashboard/upload", form).decode()
            self.form = {"csrf_token": re.search(r'"csrf_token" value="([^"]+)"', page)[1]}

    def send(self, route, form):
        body = None if form is None else urlencode(self.form | form).encode()
        with self.opener.open(f"{self.url}/dashboard/{route}", body) as response:
            return response.read()

    def seconds(self, route, form):
        start = time.perf_counter()
        self.send(route, form)
        return time.perf_counter() - start


def main(participants=1000):
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as folder, closing(Site(Path(folder) / "lab")) as site:
        print(f"{participants:,} participants, {fill(site, participants):,} ratings")
        with Server(site.folder, "replication") as server:
            browser = Browser(server.url, password_of(site))
            for label, request in PAGES.items():
                first, *later = (1000 * browser.seconds(*request) for _ in range(10))
                print(f"  {label:22} first {first:4.0f} ms, then {median(later):4.0f} ms")
            for label, request in JOBS.items():
                print(f"  {label:22} {browser.seconds(*request):5.1f} s", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
