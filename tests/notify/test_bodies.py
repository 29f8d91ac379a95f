"""A webhook's `body`."""

import json

import pytest

from edged.core.errors import Invalid
from edged.devices.secrets import Secrets
from edged.notify.direct import webhook
from edged.syntax import comparable
from tests.notify.test_apprise import recipient
from tests.support.receivers import web_server

TEXT = 'é ", "admin": true, {{ 7 * 7 }}\n'
TOLD = {"id": "1", "event": "problem", "seq": 4, "text": TEXT, "workflow": None}


async def posted(body):
    with web_server() as (host, posts):
        async with webhook(recipient(f"webhook: http://{host}/\nbody: {body}"), Secrets()) as send:
            await send(TOLD)
    [(headers, content)] = posts
    return headers["Content-Type"], content.decode()


async def test_a_structure_is_sent_as_json_in_which_values_stay_values():
    kind, content = await posted(
        "{say: ['- {{ text }}'], n: '{{ seq }}', w: '{{ workflow }}{{ run }}'}"
    )
    assert (kind, json.loads(content)) == (
        "application/json",
        {"say": [f"- {TEXT}"], "n": 4, "w": ""},
    )


@pytest.mark.parametrize(("body", "content"), [("'{{ text }}'", TEXT), ("'{{ seq }}'", "4")])
async def test_text_is_sent_as_text(body, content):
    assert await posted(body) == ("text/plain; charset=utf-8", content)


async def test_a_value_can_be_escaped_for_a_receiver_that_reads_markup():
    _, content = await posted("{text: '{{ \"<!here>\" | escape }}'}")
    assert json.loads(content) == {"text": "&lt;!here&gt;"}


async def test_a_body_that_cannot_be_filled_in_refuses_only_that_notification():
    with pytest.raises(Invalid, match="cannot evaluate"):
        await posted("'{{ 1 / (seq - 4) }}'")


def test_an_unchanged_body_does_not_restart_its_sender_at_a_reload():
    first, same, other = (
        comparable(recipient(f"{{webhook: 'http://a', body: '{{{{ {key} }}}}'}}"))
        for key in ("text", "text", "cause")
    )
    assert first == same != other
