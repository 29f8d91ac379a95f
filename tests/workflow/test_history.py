"""A trend's verdict on a series of readings."""

import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edged.core.errors import Invalid
from edged.syntax import Source, parse
from edged.workflow.history import History, Pending
from edged.workflow.spec import Check
from edged.workflow.windows import SLICES, Window

EVERY = 60


def check(keys):
    return parse(Source("check.yaml", f"{{call: tank.read, {keys}}}".encode()).load(), Check)


def judged(keys, values):
    """One value a minute. None is a sample that gave no reading."""
    history = History(check(f"value: result.litres, {keys}"))
    for minute, value in enumerate(values):
        history.expect()
        if value is not None:
            history.add(minute * EVERY, value, EVERY)
    sample = history.judge("tank.read")
    if isinstance(sample, Pending):
        return "pending"
    return sample.cause.removeprefix("tank.read: ") or sample.verdict


@pytest.mark.parametrize(
    ("keys", "values", "expected"),
    [
        ("changes_within: 10m", [41] * 10, "pending"),
        ("changes_within: 10m", [41] * 11, "litres has stayed at 41 for 10m"),
        ("changes_within: 10m", [40, 41], "healthy"),
        ("changes_within: 10m", [40] + [41] * 10, "healthy"),
        ("changes_within: 10m", [2**60, 2**60 + 1], "healthy"),
        ("changes_within: 10m", [41] * 8 + [None] + [41] * 8, "pending"),
        ("changes_within: 10m", [40, None, None, 41], "pending"),
        ("changes_within: 1h", [41] * 30 + [None] + [41] * 30, "litres has stayed at 41 for 1h"),
        ("mean: {over: 2m, below: 5}", [9, 9], "pending"),
        ("mean: {over: 2m, below: 5}", [1, 1], "pending"),
        ("mean: {over: 2m, below: 5}", [99, 1, 9, 1], "healthy"),
        (
            "mean: {over: 2m, below: 5}",
            [1, 9, 6],
            "the mean of litres over 2m is 5.33333, which is not below 5",
        ),
        (
            "min: {over: 2m, above: 0}",
            [0, 1, 1],
            "the minimum of litres over 2m is 0, which is not above 0",
        ),
        ("max: {over: 2m, below: 5}", [9, 1, 1, 1], "healthy"),
        (
            "rate: {over: 2m, above: -3}",
            [9, 7, 5],
            "litres changes by -4 per 2m, which is not above -3",
        ),
        (
            "rate: {over: 1s, per: 1h, below: 60}",
            [1, 3],
            "litres changes by 120 per 1h over the last 1s, which is not below 60",
        ),
        ("changes_within: 1m, mean: {over: 1h, below: 5}", [1, 2], "pending"),
        ("changes_within: 1m, mean: {over: 1h, below: 5}", [1, 1], "litres has stayed at 1 for 1m"),
    ],
)
def test_verdicts(keys, values, expected):
    assert judged(keys, values) == expected


def test_time_without_any_sample_is_a_gap():
    history = History(check("value: result.litres, changes_within: 10m"))
    history.add(0, 41, EVERY)
    history.add(3600, 41, EVERY)
    assert isinstance(history.judge("tank.read"), Pending)


@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=300))
def test_a_window_agrees_with_the_standard_library_even_far_from_zero(values):
    window, times = Window(600), range(len(values))
    for time, value in zip(times, values, strict=True):
        window.add(1e8 + time, 1e9 + value)
    summary = window.summary()
    assert (summary.min - 1e9, summary.max - 1e9) == (min(values), max(values))
    assert summary.mean - 1e9 == pytest.approx(statistics.mean(values), abs=1e-4)
    slope = statistics.linear_regression(times, values).slope
    assert summary.slope == pytest.approx(slope, abs=1e-4)


def test_a_long_window_holds_a_fixed_number_of_slices():
    window = Window(6000)
    for time in range(20_000):
        window.add(time, time)
    assert len(window._slices) <= SLICES + 2
    assert 6000 < window.summary().readings <= 6000 + 6000 / SLICES


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ("with: {}", "'ok' is missing"),
        ("changes_within: 1m", "'changes_within' needs a 'value'"),
        ("value: result.litres", "'value' needs one of"),
        ("value: result.litres, changes_within: 0", "longer than 0s"),
        ("value: result.litres, mean: {over: 1m}", "give a number"),
        ("value: result.litres, mean: {over: 1m, below: nan}", "give a number"),
        ("value: result.litres, mean: {below: 1}", "'over' is missing"),
        ("value: result.litres, max: {over: 1m, above: 9, below: 1}", "must be the smaller"),
        ("value: result.litres, min: {over: 1m, above: 9, per: 1s}", "unknown key 'per'"),
        ("value: result.litres, rate: {over: 1m, above: 9, per: 0}", "longer than 0s"),
    ],
)
def test_mistakes_are_found_with_their_line(keys, error):
    with pytest.raises(Invalid, match=f"check.yaml:1: .*{error}"):
        check(keys)
