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
