"""Messages for people, through Apprise."""

import json
import sys
from pathlib import Path

import pytest

from edged.core.errors import Invalid, Refused
from edged.devices.secrets import Secrets
from edged.notify.apprise import Apprise, Message, message_of
from edged.site.recipients import Recipient
from edged.syntax import Source, parse
from tests.notify.test_senders import SAY, say
from tests.support.daemon import wait_for
from tests.support.receivers import mail_server, web_server
from tests.support.site import RELAY, write_site

MARKUP = "<b>x</b> @channel <@123> [bank](http://127.0.0.1/) getty@tty1"
TOLD = {"board": "gate", "event": "incident", "workflow": "door", "dropped": 0, "cause": "open"}


def recipient(text):
    return parse(Source("edged.yaml", text.encode()).load(), Recipient)


def test_email_and_chat_get_a_devices_text_as_text(tmp_path, serve):
    with mail_server() as (port, mails), web_server() as (host, posts):
        addresses = "smtp=127.0.0.1&mode=insecure&from=gate@example.org&to=ops@example.org"
        (tmp_path / "url").write_text(f"ntfy://{host}/s3cret-topic?mode=private\n")
        mail = f"{{apprise: 'mailto://127.0.0.1:{port}?{addresses}'}}"
        extra = f"name: gate\nnotify: {{mail: {mail}, phone: {{apprise_file: url}}}}"
        daemon = serve(write_site(tmp_path, {"main": SAY}, devices=RELAY, extra=extra))
        say(daemon, MARKUP)
        wait_for(lambda: not any(one["waiting"] for one in daemon.ask("status")["notify"]))
    [mail], [(_, post)] = mails, posts
    assert mail["Subject"] == json.loads(post)["title"] == "gate: main ended escalated"
    assert (mail.get_content_type(), mail.get_content()[:8]) == ("text/plain", "<b>x</b>")
    assert json.loads(post)["message"].replace("\N{ZERO WIDTH SPACE}", "|") == (
        "<b>x</b> @|channel <@|123> [bank]|(http://127.0.0.1/) getty@tty1"
    )
    assert "s3cret" not in daemon.log.read_text()
    pid = daemon.ask("status")["pid"]
    assert "charset_normalizer" not in Path(f"/proc/{pid}/maps").read_text()


def test_a_bad_url_shows_before_there_is_anything_to_send(tmp_path, serve):
    extra = "notify: {ops: {apprise: 'nosuch://ann:hunter22@127.0.0.1/t0ken'}}"
    daemon = serve(write_site(tmp_path, devices=RELAY, extra=extra))
    problem = wait_for(lambda: daemon.ask("status")["notify"][0]["problem"])
    assert problem.startswith("Apprise cannot use its URL: ")
    assert not any(one in problem + daemon.log.read_text() for one in ("hunter22", "t0ken"))


async def test_a_failure_to_send_is_an_error_that_keeps_the_url_secret():
    with web_server() as (host, posts):
        to = recipient(f"apprise: json://{host}/down/t0ken")
        async with Apprise(to, Secrets()).connect() as send:
            with pytest.raises(Refused, match=r"could not send it: .*503") as caught:
                await send(TOLD | {"change": "opened", "text": "gate: door: incident opened: x"})
    assert (len(posts), "t0ken" in caught.value.message) == (1, False)


async def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(Refused, match=r"install edged\[alerts\]"):
        await Apprise(recipient("apprise: json://127.0.0.1:1"), Secrets()).check()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (
            {"change": "opened", "text": "gate: door: incident opened: open"},
            Message("gate: door: incident opened", "open", "failure"),
        ),
        (
            {"change": "closed", "text": "gate: door: incident closed"},
            Message("gate: door: incident closed", "The cause was: open", "success"),
        ),
        (
            {"event": "test", "text": "gate: a test, by ann", "dropped": 2},
            Message(
                "gate: test", "a test, by ann\n2 earlier notification(s) were dropped.", "info"
            ),
        ),
    ],
)
def test_a_message_has_a_title_and_does_not_repeat_it(more, message):
    assert message_of(TOLD | more) == message


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("apprise: ops@example.org", "'apprise' is one URL"),
        ("{apprise: 'json://a', run: [b]}", "exactly one of"),
        ("{apprise: 'json://a', port: 1}", "set in its URL"),
        ("{apprise: 'json://a', body: b}", "'body' goes with"),
        ("{run: [b], remind: 1s}", "at least 1m"),
        ("{run: [b], remind: 1h, events: approval}", "must include 'incident'"),
        ("{webhook: 'http://a', body: {a: '{{ txt }}'}}", "did you mean 'text'"),
        ("{webhook: 'http://a', body: '{{ text + 1 }}'}", "cannot evaluate"),
        ("""{webhook: 'http://a', body: '{"a": "{{ text }}"}'}""", "write JSON as YAML"),
    ],
)
def test_mistakes_are_found_at_load(text, error):
    with pytest.raises(Invalid, match=f"edged.yaml:1: .*{error}"):
        recipient(text)
