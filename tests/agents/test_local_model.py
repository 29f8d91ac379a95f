"""Chat with the real local model."""

import subprocess
import sys
from pathlib import Path
from typing import Literal

import pydantic
import pytest

import edged
from edged import ChatModel

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def model():
    yield (made := ChatModel(max_tokens=100))
    made.close()


def guide_agent(folder, question):
    command = [sys.executable, Path(__file__).with_name("guide_agent.py"), folder, question]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_guides_agent_uses_its_tools_over_two_turns(tmp_path):
    assert (
        "zone 2" in guide_agent(tmp_path, "Water zone 2 for 5 minutes.").stdout.split("-- ai")[-1]
    )
    assert "21" in guide_agent(tmp_path, "What is the weather in Oslo?").stdout.split("-- ai")[-1]
    assert (tmp_path / "valve").read_text() == "2 5\n"


def test_killed_inside_a_tool_it_does_not_call_it_again(tmp_path):
    (tmp_path / "power-cut").touch()
    assert guide_agent(tmp_path, "Water zone 2 for 5 minutes.").returncode == -9
    (tmp_path / "power-cut").unlink()
    assert "waiting: {'tool': 'python.water_plants'" in guide_agent(tmp_path, "").stdout
    assert (tmp_path / "valve").read_text() == "2 5\n"


def test_it_streams_text_and_says_when_that_is_cut_short(model):
    chunks = list(model.stream("What is the capital of France?"))
    assert (len(chunks) > 2, "Paris" in "".join(one.content for one in chunks)) == (True, True)
    answer = ChatModel(max_tokens=3).invoke("Tell a long story.")
    assert (answer.response_metadata["finish_reason"], answer.usage_metadata["output_tokens"]) == (
        "length",
        3,
    )


def test_structured_output_keeps_to_nested_types_and_to_text_that_is_not_ascii(model):
    class Sensor(pydantic.BaseModel):
        kind: Literal["temperature", "humidity"]
        value: float

    class Report(pydantic.BaseModel):
        town: str
        sensors: list[Sensor]
        tags: dict[str, int] = {}

    report = model.with_structured_output(Report).invoke(
        "町は「東京」です。The temperature is 4.5."
    )
    assert (report.town, report.sensors[0]) == ("東京", Sensor(kind="temperature", value=4.5))


def test_the_grammar_holds_an_argument_in_range_whatever_is_asked(model):
    class Fan(pydantic.BaseModel):
        """Set the fan's speed."""

        percent: int = pydantic.Field(ge=0, le=100)

    [call] = (
        model.bind_tools([Fan], tool_choice="any").invoke("Set the fan to 750 percent.").tool_calls
    )
    assert 0 <= call["args"]["percent"] <= 100


def test_what_it_cannot_read_is_an_error_and_no_guess(model):
    with pytest.raises(edged.EdgedError, match="context holds 2,048"):
        model.invoke("word " * 3000)
    with pytest.raises(edged.EdgedError, match="cannot see images"):
        model.invoke([("user", [{"type": "image_url", "image_url": {"url": "data:,"}}])])
