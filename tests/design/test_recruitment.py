import re
from pathlib import Path

import pytest

from experiment.errors import InputError
from experiment.study_file.loading import load_upload
from tests.support.studies import tiny

SERVER_SIDE = (
    "https://uni.sona-systems.com/services/SonaAPI.svc/WebstudyCredit"
    "?experiment_id=1&credit_token=abc&survey_code=XXXX"
)


@pytest.mark.parametrize(
    ("recruitment", "message"),
    [
        ({"sona_url": SERVER_SIDE}, "Paste the client-side completion URL"),
        ({"screen_out": [{"question": "height", "max": 2}]}, "The study has: age, gender"),
        ({"screen_out": [{"question": "age"}]}, "Give either"),
        ({"screen_out": [{"question": "age", "answers": [17]}]}, "give `min` or `max`"),
        ({"groups": {"a": {"question": "gender", "answers": "Female"}}}, "Choose from: female"),
        ({"groups": {"a": {"question": "age", "min": 9, "max": 1}}}, "min is above max"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(recruitment, message):
    text = tiny(background=["age", "gender"], recruitment=recruitment)
    with pytest.raises(InputError, match=message):
        load_upload({"study.toml": text.encode()})


def test_the_examples_in_the_docs_load():
    docs = (Path(__file__).parents[2] / "docs" / "recruiting.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", docs, re.DOTALL)
    prolific, groups = (load_upload({"s.toml": e.encode()}).study.recruitment for e in examples)
    assert prolific.target == 40
    assert [groups.group_of({"music_training": years}) for years in (1, 3, 6)] == [
        "non-musicians",
        None,
        "musicians",
    ]
