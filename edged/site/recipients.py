"""The site file's `notify`: who gets notifications, and how."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args
from urllib.parse import urlsplit

from msgspec import Meta

from edged.devices.secrets import Secrets
from edged.site.bodies import Body
from edged.store.outbox import Event
from edged.syntax import Duration, Spec, program_path

if TYPE_CHECKING:
    import ssl

TOPIC_LEVEL = re.compile(r"[\w.-]{1,64}")

_KINDS = ("mqtt", "webhook", "webhook_file", "run", "apprise", "apprise_file")
_SHORTEST_REMINDER = 60


class Recipient(Spec, frozen=True, kw_only=True):
    mqtt: str | None = None
    """A broker's host."""
    webhook: str | None = None
    webhook_file: Path | None = None
    """A file that holds the webhook's URL, for a URL that is secret."""
    run: tuple[str, ...] = ()
    apprise: str | None = None
    """An Apprise URL, such as `ntfys://ntfy.example.org/boards`."""
    apprise_file: Path | None = None
    events: tuple[Event, ...] = get_args(Event)
    remind: Duration | None = None
    """How often to be told again of an incident that is still open."""
    body: Body | None = None

    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    tls: bool = True
    prefix: str = "edged"
    keepalive: Duration = Duration(60)
    """How often an idle board and its broker show each other that they are there."""
    username: str | None = None
    password_file: Path | None = None
    token_file: Path | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

    def __post_init__(self) -> None:
        if sum(bool(getattr(self, kind)) for kind in _KINDS) != 1:
            raise ValueError(f"give exactly one of: {', '.join(_KINDS)}")
        is_webhook = self.webhook or self.webhook_file
        if self.apprise and not re.fullmatch(r"[a-zA-Z][\w+.-]*://\S*", self.apprise):
            raise ValueError("'apprise' is one URL, such as ntfys://ntfy.example.org/boards")
        if self.is_apprise and (self.port or self.username or self.ca_file or self.cert_file):
            raise ValueError("with 'apprise', the port, the login and TLS are set in its URL")
        if self.body and not is_webhook:
            raise ValueError("'body' goes with 'webhook' or 'webhook_file'")
        if self.remind is not None and self.remind < _SHORTEST_REMINDER:
            raise ValueError("'remind' must be at least 1m")
        if not 5 <= self.keepalive <= 65535:
            raise ValueError("'keepalive' must be from 5s to 18h")
        if self.remind and "incident" not in self.events:
            raise ValueError("'remind' is about incidents, so 'events' must include 'incident'")
        if self.mqtt and re.search(r"/|^[^:]*:\d+$", self.mqtt):
            raise ValueError("'mqtt' takes only a host name; set 'port' and 'tls' separately")
        if self.webhook and urlsplit(self.webhook).scheme not in ("http", "https"):
            raise ValueError("'webhook' is an address that starts with https:// or http://")
        if self.run and " " in self.run[0]:
            raise ValueError("'run' is a list, as in [mail, -s, edged, ops]")
        if not all(map(TOPIC_LEVEL.fullmatch, self.prefix.split("/"))):
            raise ValueError("'prefix' is the start of a topic, such as plant/edged")
        if (self.password_file and not (self.username and self.mqtt)) or (
            self.token_file and not is_webhook
        ):
            raise ValueError(
                "a broker takes 'username' and 'password_file'; a webhook, 'token_file'"
            )

    @property
    def command(self) -> list[str]:
        return [program_path(self.run[0], self.place), *self.run[1:]]

    @property
    def is_apprise(self) -> bool:
        return bool(self.apprise or self.apprise_file)

    def problem(self) -> str | None:
        """What this machine lacks, to send to it."""
        if self.is_apprise and not find_spec("apprise"):
            return "Apprise is not installed; install edged[alerts]"
        return None

    def wants(self, event: str) -> bool:
        """Whether to send this event. Whoever wants incidents also gets problems.

        A watch that cannot make its check opens no incident, so they would otherwise hear nothing.
        """
        return event in (*self.events, "test") or (event == "problem" and "incident" in self.events)

    def secret(self, key: str, secrets: Secrets) -> str | None:
        """Read a secret from its file. This is done each time, so a change needs no restart."""
        path = getattr(self, f"{key}_file")
        return secrets.read({key: path})[key] if path else None

    def tls_context(self) -> "ssl.SSLContext":
        import ssl

        context = ssl.create_default_context(cafile=self.ca_file)
        if self.cert_file:
            context.load_cert_chain(self.cert_file, self.key_file)
        return context
