"""A plug-in for pytest, which tells runner.py of each case as harness.c does."""

import os

import pytest

pytest.register_assert_rewrite(
    "programs", "app_support", "copies", "scale_support", "python_support"
)

# The programs that a case starts are no cases themselves.
PATH = os.environ.pop("TEST_JOURNAL", os.devnull)
FIRST = int(os.environ.pop("TEST_FIRST_CASE", 0))
passed = []


def record(*words):
    with open(PATH, "a") as journal:
        print(os.getpid(), *words, file=journal)


def pytest_collection_modifyitems(items):
    del items[:FIRST]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    record(FIRST + item.session.items.index(item), item.nodeid)
    yield
    if item.session.testsfailed:  # the later cases get a fresh process
        item.session.shouldfail = "the runner goes on with the next case"


def pytest_runtest_logreport(report):
    if report.when == "call" and report.passed:
        passed.append(report.nodeid)


def pytest_sessionfinish(session, exitstatus):
    if exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        record()
        skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
        if not passed and (skipped or FIRST):
            session.exitstatus = 77
