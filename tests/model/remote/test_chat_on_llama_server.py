"""Native tool calls against llama.cpp's real server, which speaks both makers' protocols."""

import socket
from typing import Literal, TypedDict

import pytest

from edged import ChatModel, create_react_agent
from edged.core.clock import Clock
from edged.core.model import FINISH, Turn
from edged.model.remote.client import RemoteModel
from edged.model.settings import ModelSettings
from tests.model.local.test_worker import FAN
from tests.model.remote.test_client import FULL, llama_server  # noqa: F401

pytestmark = pytest.mark.model


@pytest.fixture(params=["openai", "anthropic"])
def settings(request, llama_server):  # noqa: F811
    return llama_server | {"api": request.param}


def chat_model(settings):
    return ChatModel(settings.pop("name"), temperature=0, max_tokens=100, **settings)


def test_an_agent_calls_a_tool_and_reports_its_result(settings):
    def get_level(tank: int) -> str:
        """Get the water level of a tank."""
        return f"{tank * 21} cm"

    agent = create_react_agent(chat_model(settings), [get_level])
    _, call, result, answer = agent.invoke({"messages": "What is the water level of tank 3?"})[
        "messages"
    ]
    assert (call.tool_calls[0]["args"], result.content, "63" in answer.content) == (
        {"tank": 3},
        "63 cm",
        True,
    )
    assert answer.usage_metadata["output_tokens"] > 0


def test_text_streams_and_output_is_structured(settings):
    class Weather(TypedDict):
        sky: Literal["clear", "cloudy"]

    model = chat_model(settings)
    assert len(list(model.stream("Count from 1 to 5."))) > 3
    assert model.with_structured_output(Weather).invoke("The sky is cloudy.") == {"sky": "cloudy"}


async def test_a_workflows_decision_and_call(settings):
    model = RemoteModel(ModelSettings(**settings), Clock())
    assert (await model.score(FULL)).choices["disk"] == 1
    made = await model.propose(Turn("", (FAN, FINISH), ("Set the fan to 75 percent",)), print)
    assert (made.tool, made.args) == ("fan", {"percent": 75})


def test_the_real_local_model_answers_for_a_server_that_is_not_there():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        model = ChatModel("far", url=url, retries=0, fallback="default", max_tokens=30)
        answer = model.invoke("What is the capital of France?")
    model.close()
    assert ("Paris" in answer.content, answer.response_metadata["model_name"]) == (True, "default")
