"""`fit` reads a dataset as it was exported."""

import json
import random

from tests.store.export.test_privacy import PROLIFIC, RECRUITMENT


def test_a_table_a_folder_and_a_zip_give_one_fit_and_a_report_without_secrets(
    site, melodylab, tmp_path
):
    standards = ["G4 F4 G4 A4 F4 E4 D4 C4", "C4 E4 D4 F4 E4 G4 B4 C5"]
    site.add(standards=standards, positions=[4, 5], steps=[-2, -1, 1, 2], recruitment=RECRUITMENT)
    rng = random.Random(1)
    visitors = [site.visitor().start(**arrival) for arrival in (PROLIFIC, {}, {}, {}, {})]
    for visitor in visitors:
        visitor.finish(lambda _: rng.randint(1, 5))
    site.visitor().start().rate(1, 1)
    note = f"{PROLIFIC['recruiter_id']} asked for C1PROLIF"
    site.sql("UPDATE runs SET excluded = true, exclusion_note = :note WHERE id = 1", note=note)

    fits, report = [], tmp_path / "report.html"
    for out, *options in (["ratings.csv"], ["dataset"], ["dataset.zip", "--report", report]):
        melodylab("export", "tiny", "--out", tmp_path / out, "--instance", site.folder)
        result = melodylab("fit", tmp_path / out, "--json", *options)
        assert result.exit_code == 0, result.output
        fits.append(json.loads(result.stdout))
    assert fits[0] == fits[1] == fits[2]
    assert fits[0]["participants"]["n"] == 4

    secrets = [*RECRUITMENT.values(), "Tok3nXYZ", PROLIFIC["recruiter_id"], site.pilot_token]
    secrets += [visitor.token for visitor in visitors]
    assert [secret for secret in secrets if secret in report.read_text("utf-8")] == []
