"""Every route of the app is walked, so that a new one cannot escape these rules."""

import io
import json
import re
from itertools import product
from urllib.parse import quote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from experiment.folders import TEMPLATES
from experiment.web.participant.messages import Message
from tests.support.experimenter import Experimenter, csrf_token_in
from tests.support.studies import tiny

# Every other route is the experimenter's, but for those of a run, which need its token.
PUBLIC = {
    "static", "home", "healthz", "participant.page", "participant.audio", "run.study",
    "participant.qr_code", "sign_in.page", "sign_in.enter", "sign_in.leave",
}  # fmt: skip
PLACEHOLDER = re.compile(r"<(?:[^>]*:)?(\w+)>")
IN_PATHS = {
    "name": "tiny",
    "row": "1",
    "stimulus": "major1_note2_up1_t0",
    "melody": "comparison",
    "format": "wav",
    "filename": "base.css",
}


def routes(site):
    for rule in site.app.url_map.iter_rules():
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield method, rule


def path_of(rule, **values):
    return PLACEHOLDER.sub(lambda m: quote((IN_PATHS | values).get(m[1], "1")), rule.rule)


def experimenters_routes(site):
    return [
        (method, path_of(rule))
        for method, rule in routes(site)
        if rule.endpoint not in PUBLIC and not rule.endpoint.startswith("run.")
    ]


def test_the_experimenters_routes_need_the_sign_in(site):
    site.add()
    visitor = site.visitor().start()
    token = csrf_token_in(site.client.get("/dashboard/sign-in"))
    headers = {"X-CSRFToken": token, "Authorization": f"Bearer {visitor.token}"}
    walked = experimenters_routes(site)
    assert {("GET", "/dashboard/"), ("POST", "/dashboard/runs/erase")} < set(walked)
    for method, path in walked:
        reply = site.client.open(f"{path}?pilot={site.pilot_token}", method=method, headers=headers)
        assert reply.status_code == 303, path
        assert reply.location.startswith("/dashboard/sign-in"), path


def test_the_experimenters_actions_need_their_sessions_csrf_token(site):
    site.add()
    experimenter, other = Experimenter(site), Experimenter(site)
    for method, path in experimenters_routes(site):
        for form in [{}, {"csrf_token": other.csrf_token}] * (method != "GET"):
            reply = experimenter.client.open(path, method=method, data=form)
            assert reply.status_code == 400, path
            assert "This form has expired" in reply.text, path


def test_every_reply_has_a_strict_policy_and_participants_get_no_cookie(site):
    site.add()
    experimenter = Experimenter(site)
    for path in [path_of(rule) for method, rule in routes(site) if method == "GET"]:
        with experimenter.get(path) as reply:
            policy = reply.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'self';"), path
        assert ("unsafe" in policy) == path.endswith("/results"), path
    assert "Set-Cookie" not in site.client.get("/s/tiny").headers


def valid_messages(visitor):
    """The union of what a run's routes take."""
    return visitor.page | {
        "answers": {},
        "browser": "Firefox",
        "sample_rate": 44100,
        "output_latency_ms": 1.0,
        "test": "antiphase",
        "attempt": 1,
        "heard": 1,
        "trial": 2,
        "sound": visitor.trials[1]["sound"],
        "rating": 3,
        "response_ms": 500,
    }


def test_a_participant_can_neither_read_nor_write_anothers_run(site, database):
    site.add(training=1)
    victim = site.visitor().start(via="prolific", recruiter_id="victim1")
    victim.rate(1, 5)
    other = site.visitor().start()

    def stored():
        return site.sql(
            "SELECT * FROM runs JOIN trials ON run_id = id WHERE id = 1 ORDER BY number"
        )

    before = stored()
    private = [before[0][key] for key in ("participant", "personal_code", "token_sha256")]
    private += ["victim1"]
    naming = {"participant": private[0], "run_id": 1, "run": 1, "id": 1, "token": private[2]}
    body = valid_messages(victim) | naming | {"via": "prolific", "recruiter_id": "victim1"}
    walked = sorted(routes(site), key=lambda route: route[0] == "DELETE")
    for token in ("", "0" * 32, private[2][:32], *private, other.token):
        for method, rule in walked:
            headers = {"Authorization": f"Bearer {token}"}
            options = {"method": method, "json": body, "query_string": naming, "headers": headers}
            with site.client.open(path_of(rule), **options) as reply:
                if reply.status_code != 303:  # which repeats the query that it was sent
                    assert not any(text in reply.text for text in private), rule
            assert stored() == before, rule


AWKWARD = [
    "", " ", "\0", "tiny\0", "-1", "0", "2147483648", "9" * 19, "9" * 5000, "1e999", "nan", "²",
    "../..", "/", "%", "%00", "'", '"><script>', "--help", "\r\nA: b", "\u202e", "🎵", "x" * 3000,
]  # fmt: skip
TEXT = st.sampled_from(AWKWARD) | st.text(max_size=12)
JSON_VALUES = st.recursive(
    st.none()
    | st.sampled_from([True, -1, 2**31, 2**63, -(10**400), 1e308, float("nan"), "\ud800"])
    | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("note") | TEXT, inner),
    max_leaves=3,
)
JSON_KEYS = sorted({key for message in Message.__subclasses__() for key in message.model_fields})
IN_QUERIES = {"version", "source", "page", "show", "next", "v", "notes"}
HEADERS = ["Host", "Cookie", "Authorization", "Content-Type", "Range", "X-Forwarded-Prefix"]


@st.composite
def damaged(draw, data):
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=6)) + data[start + draw(st.integers(0, 9)) :]


def some(keys, values, most=3):
    return st.dictionaries(st.sampled_from(keys), values, max_size=most)


FILES = st.tuples(
    st.sampled_from([tiny().encode(), b"MThd\0\0\0\6\0\1\0\1\0\x60", b"PK\3\4", b"{}"]).flatmap(
        damaged
    ),
    st.sampled_from(["a.toml", "a.zip", "a.mid", "a.json", "../a.toml", "\0.toml", ""]),
)


class Careless:
    """A signed-in client with a run, who sends one bad request to every route that takes it."""

    def __init__(self, site):
        site.add(questions=[{"name": "note", "kind": "text", "prompt": "Anything else?"}])
        self.site, self.experimenter = site, Experimenter(site)
        self.rater, self.newcomer = site.visitor().start({"note": "x"}), site.visitor()
        self.messages = valid_messages(self.rater)
        self.form = site.sql("SELECT participant FROM runs")[0] | {
            "decision": "exclude",
            "reason": "x",
            "standard": "C4 D4",
            "comparison": "C4 E4",
        }
        # Some fields are named only in a template, and some only once it is rendered.
        markup = "".join(file.read_text(encoding="utf-8") for file in TEMPLATES.rglob("*.html"))
        for path in [path for method, path in experimenters_routes(site) if method == "GET"]:
            markup += self.experimenter.get(path).data.decode(errors="replace")
        named = set(re.findall(r'<(?:input|select|textarea|button)[^>]* name="(\w+)"', markup))
        # `simulate` has no value to get wrong, and would start a long job.
        self.fields = sorted((named | IN_QUERIES) - {"csrf_token", "simulate"})
        self.file_fields = sorted(set(re.findall(r'type="file" name="(\w+)"', markup)))

    def send(self, method, path, visitor=None, headers=(), **options):
        # Only the newcomer ever withdraws, and nobody signs out.
        visitor = self.newcomer if method == "DELETE" else visitor or self.rater
        usual = {"Authorization": f"Bearer {visitor.token}"}
        if not path.endswith("sign-out"):
            usual["X-CSRFToken"] = self.experimenter.csrf_token
        client = self.experimenter.client
        with client.open(path, method=method, headers=usual | dict(headers), **options) as reply:
            assert reply.status_code < 500, (method, path)

    def send_fields(self, fields, files):
        for method, rule in routes(self.site):
            uploads = {key: (io.BytesIO(data), name) for key, (data, name) in files.items()}
            if method == "GET":
                self.send(method, path_of(rule), query_string=self.form | fields)
            else:
                self.send(method, path_of(rule), data=self.form | fields | uploads)

    def send_bodies(self, **options):
        self.newcomer.consent()
        for method, rule in routes(self.site):
            for visitor in [self.newcomer, self.rater] * (method != "GET"):
                self.send(method, path_of(rule), visitor, **options)


@pytest.fixture
def careless(site, database):
    careless = Careless(site)
    yield careless
    # So the requests got past the sign-in and the token to the very end.
    assert careless.experimenter.get("/dashboard/runs/1").status_code == 200


def test_awkward_text_in_a_path_or_header_never_causes_a_server_error(site, careless):
    for text in AWKWARD:
        for method, rule in routes(site):
            for name in rule.arguments:
                careless.send(method, path_of(rule, **{name: text}))
        for header, path in product(HEADERS, ["/static/icon.svg", "/dashboard/"]):
            careless.send("GET", path, headers={header: re.sub("[^ -~]", "\xff", text)})


def test_malformed_queries_forms_and_uploads_never_cause_a_server_error(careless):
    @settings(max_examples=20)
    @given(some(careless.fields, TEXT, 8), some(careless.file_fields, FILES))
    @example(dict.fromkeys(careless.fields, "\0"), {})
    @example({"reason": "\0a", "page": "9" * 19, "version": "9" * 19, "v": "9" * 19}, {})
    @example({}, dict.fromkeys(careless.file_fields, (b"\0", "\0.toml")))
    def holds(fields, files):
        careless.send_fields(fields, files)

    holds()


def test_malformed_bodies_never_cause_a_server_error(careless):
    @settings(max_examples=15)
    @given(some(JSON_KEYS, JSON_VALUES), damaged(json.dumps(careless.messages).encode()))
    @example({"answers": {"note": "\0"}, "rating": 2**63, "heard": 2**31 - 1}, b"--a\r\n\xff")
    def holds(changes, raw):
        careless.send_bodies(json=careless.messages | changes)
        careless.send_bodies(data=raw, content_type="multipart/form-data; boundary=a")

    holds()
