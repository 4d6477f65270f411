import pytest


@pytest.fixture
def export(site, melodylab, tmp_path):
    def run(*options, out="dataset"):
        out = tmp_path / out
        result = melodylab("export", "tiny", "--out", out, "--instance", site.folder, *options)
        assert result.exit_code == 0, result.output
        return out

    return run
