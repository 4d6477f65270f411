import os

import pytest
from click.testing import CliRunner
from hypothesis import settings
from hypothesis.internal import constants_ast
from hypothesis.internal.conjecture import providers

from experiment.cli.main import main

pytest_plugins = ["tests.support.fixtures", "tests.support.browsers"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Hypothesis also draws literals from whichever of our modules a worker happens to have imported,
# so its examples would differ from run to run in spite of the seed.
providers._get_local_constants = constants_ast.Constants


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Keeps tests away from the developer's own database and caches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DATABASE_URL", raising=False)
        patch.setenv("MELODYLAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def melodylab():
    """Runs a command as a user would; an uncaught exception fails the test."""

    def run(*arguments):
        return CliRunner().invoke(main, [str(word) for word in arguments], catch_exceptions=False)

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI must run every test. {report.longrepr[-1]}"
    return report
