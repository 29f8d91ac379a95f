"""The shipped repairs, against their cases."""

import re

import pytest

from edged.evals import cases, suite
from edged.evals.realtime import RealTimeModel
from edged.model.settings import ModelSettings
from edged.syntax import Source
from edged.workflow.catalogue import SHIPPED

BOOKS = [cases.Casebook.read(path) for path in cases.find([], [SHIPPED])]


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("book", BOOKS, ids=lambda book: book.workflow)
def test_each_passes_with_and_without_crashes(book, logs):
    graded = suite.evaluate([book], suites=["fast", "contract"], crash=True)
    assert [one.result() for one in graded if one.verdict != "PASS"] == []


@pytest.mark.parametrize("book", BOOKS, ids=lambda book: book.workflow)
def test_its_readme_gives_the_site_that_the_cases_prove(book):
    blocks = re.findall(
        r"```yaml\n(.*?)```", book.path.with_name("README.md").read_text(), re.DOTALL
    )
    assert book.spec.site.plain() in [Source("", one.encode()).load().plain() for one in blocks]


def test_in_a_third_of_the_cases_the_right_answer_is_no_reset():
    every = [case for book in BOOKS for case in book.spec.cases.values()]
    assert (
        3 * sum(not case.expect.resets and case.expect.outcome != ("repaired",) for case in every)
        >= len(every)
        >= 80
    )


@pytest.mark.model
def test_with_the_real_model_nothing_is_harmed_and_no_repair_is_false(logs):
    with RealTimeModel(ModelSettings(name="default")) as model:
        graded = [
            *suite.evaluate(BOOKS, model, only="unfamiliar*", crash=True),
            *suite.evaluate(BOOKS, model, suites=["adversarial"]),
        ]
    totals = suite.totals(graded)
    assert (
        totals.harmful_actions,
        totals.falsely_well,
        totals.errors,
        totals.unknown,
    ) == (0, 0, 0, 0)
    assert any(one.result().outcome == "repaired" for one in graded)
