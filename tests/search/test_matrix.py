import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from experiment import Collection, InputError, Melody, OutOfRange, compare, write_midi
from experiment.analysis.report.matrix import classical_scaling, cluster_order
from experiment.measures.model import Equation, Model
from experiment.measures.table import TABLE
from experiment.search import matrix
from tests.search.test_search import random_tune, varied

TUNES = {str(seed): random_tune(seed, count) for seed, count in enumerate([5, 9, 9, 20, 33, 90])}
TUNES |= {"excerpt": Melody(TUNES["5"].notes[30:45]), "variant": varied(TUNES["4"], {3, 8})}
GENERAL = [name for name, measure in TABLE.items() if measure.applies_to_any_pair]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tunes").mkdir()
    for name, tune in TUNES.items():
        (tmp_path / "tunes" / f"{name}.mid").write_bytes(write_midi(tune))
    return tmp_path / "tunes"


@pytest.mark.parametrize(
    "measure", [*GENERAL, Model({"all": Equation(1, {"opti3": 2, "excerpt": 1})})]
)
def test_a_matrix_is_symmetric_and_equal_to_compare(measure):
    found = Collection.of(TUNES).matrix(measure)
    pairs = np.array(
        [[compare(a, b, measure=measure)[0] for b in TUNES.values()] for a in TUNES.values()]
    )
    assert (found == found.T).all()
    assert found == pytest.approx((pairs + pairs.T) / 2, abs=1e-9)


def test_a_pair_out_of_range_is_nan_and_a_whole_matrix_of_them_is_refused():
    tunes = Collection.of({"one note": "C4", "a": "C4 D4 E4", "b": "C4 D4 F4"})
    for measure in "rhythm-contour", "interval-edit":
        assert np.isnan(tunes.matrix(measure)).tolist() == [[1, 1, 1], [1, 0, 0], [1, 0, 0]]
    with pytest.raises(OutOfRange, match="at least 4 notes"):
        tunes.matrix("opti3")


def test_the_command_writes_what_pandas_and_scipy_read(melodylab, folder):
    out, report = folder.parent / "out.csv", folder.parent / "report.html"
    (folder / "variant.mid").rename(folder / "<b>variant.mid")
    for _ in range(2):  # each may replace its own kind
        assert melodylab("matrix", folder, "--out", out, "--report", report).exit_code == 0
    table = pd.read_csv(out, index_col=0)
    assert list(table.index) == list(table.columns) == list(Collection.read(folder).names)
    assert table.loc["5.mid", "excerpt.mid"] == 0.95
    assert len(squareform(1 - table.to_numpy())) == 8 * 7 / 2
    page = report.read_text(encoding="utf-8")
    assert (page.count("<svg"), "<b>variant" in page, "&lt;b&gt;variant" in page) == (
        2,
        False,
        True,
    )


@pytest.mark.parametrize("option", ["--out", "--report"])
def test_another_kind_of_file_is_never_replaced(melodylab, folder, option):
    ratings = folder.parent / "ratings.csv"
    ratings.write_text("tune,rating\na,1\n")
    assert "left as it is" in melodylab("matrix", folder, option, ratings).stderr
    assert ratings.read_text() == "tune,rating\na,1\n"


def test_too_many_tunes_are_refused_before_they_are_read(melodylab, folder, monkeypatch):
    monkeypatch.setattr(matrix, "MAX_TUNES", 7)
    refused = melodylab("matrix", folder, "--out", folder.parent / "out.csv")
    assert ("up to 7 tunes" in refused.stderr, "Indexing" in refused.stderr) == (True, False)
    with pytest.raises(InputError, match="has 8 tunes"):
        Collection.of(TUNES).matrix()


def test_the_map_recovers_points_in_a_plane_and_the_order_groups_them():
    points = np.array([[0, 0], [9, 1], [1, 1], [10, 0], [0, 2], [9, 3]])
    drawn, fit = classical_scaling(squareform(pdist(points)))
    assert (pdist(drawn), fit) == (pytest.approx(pdist(points)), pytest.approx(1))
    assert sorted(cluster_order(squareform(pdist(points)))[:3]) in ([0, 2, 4], [1, 3, 5])
