"""A desk's connection to the broker: hearing about boards, and sending them signed commands."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TypeVar

import aiomqtt
import msgspec

from edged.core.data import Json, Values
from edged.core.errors import EdgedError, Invalid, Refused
from edged.desk.directory import MAX_BOARDS, Directory
from edged.desk.known_boards import signed_body
from edged.desk.settings import Desk
from edged.devices.secrets import Secrets
from edged.fleet import protocol, signatures
from edged.fleet.protocol import PART, Attachment, Command, Hello, Reply, Welcome
from edged.notify import broker

T = TypeVar("T")

HELLO_TIMEOUT = 10

_TIMEOUT = protocol.NONCE_LIFE + 5
"""By then, a command that has not been delivered can no longer be."""
_SLOW = {"why": 330, "search": 330, "backup": 600, "audit.verify": 600}
_QUIET = 0.4
_AT_ONCE = 200
"""Retained messages to ask for by name. mosquitto drops what it cannot queue, from 1,000 on."""
_UNSURE = "It may have been carried out: look before you try again"


@asynccontextmanager
async def connect(desk: Desk) -> AsyncIterator["Session"]:
    try:
        async with (
            broker.client(desk.broker, Secrets()) as client,
            asyncio.TaskGroup() as group,
        ):
            listening = group.create_task((session := Session(desk, client)).listen())
            yield session
            listening.cancel()
    except (ExceptionGroup, aiomqtt.MqttError, OSError) as caught:
        error: Exception = caught
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, aiomqtt.MqttError | OSError) and not isinstance(
            error, BrokenPipeError
        ):
            message = f"cannot use the broker at {desk.broker.mqtt}: {error}"
            raise Refused(message, code="no_broker") from error
        raise error from error.__cause__


class Session:
    def __init__(self, desk: Desk, client: aiomqtt.Client):
        self.desk, self._client = desk, client
        self.boards = Directory(desk.known)
        self._waiting: dict[tuple[str, str], asyncio.Future[Reply | Welcome]] = {}
        self._followed: set[str] = set()
        self._retained = 0
        self._has_surveyed = False

    async def listen(self) -> None:
        async for message in self._client.messages:
            *_, name, kind = message.topic.value.split("/")
            self._retained += message.retain
            if kind == "replies":
                self._hear_reply(name, message.payload)
            else:
                self.boards.hear(name, kind, message.payload)

    async def survey(self) -> None:
        """Learn of every board, and of each change from now on."""
        await self._read_retained([self._topic("+", "online")])
        await self._read_retained([self._topic("+", "state")])
        while self._retained < 2 * MAX_BOARDS:  # some brokers send them in their own time
            before = self._retained
            await asyncio.sleep(_QUIET)
            if self._retained == before:
                break
        heard = {"online": self.boards.online.keys(), "state": self.boards.payloads.keys()}
        names = sorted(self.boards.names)
        missed = [
            self._topic(one, kind) for kind in heard for one in names if one not in heard[kind]
        ]
        for start in range(0, len(missed), _AT_ONCE):
            await self._read_retained(some := missed[start : start + _AT_ONCE])
            await broker.unsubscribe(self._client, some)
        self._has_surveyed = True

    async def call(
        self,
        board: str,
        method: str,
        params: Values,
        on_event: Callable[[Values], object] | None = None,
    ) -> Json:
        """Call an operation of one board, as the socket's client does."""
        while True:
            reply = await self._command(board, method, params)
            for event in reply.events:
                params = params | {"after": event["seq"]}
                if on_event:
                    on_event(event)
            if not reply.unfinished:
                return result_of(reply, board)

    @asynccontextmanager
    async def order(
        self, board: str, slot: str, method: str, params: Values
    ) -> AsyncIterator["asyncio.Future[Reply | Welcome]"]:
        """Leave a command at the broker, in place of any other in that slot. It gives the reply."""
        await self._follow(board)
        payload = await self._signed(board, None, method, *await self._attach(board, params))
        with self._expecting(board, protocol.reference(payload)) as reply:
            await broker.publish(
                self._client, self._topic(board, f"orders/{slot}"), payload, retain=True
            )
            yield reply

    async def clear(self, board: str, topics: Collection[str]) -> None:
        """Remove retained messages."""
        for one in topics:
            await broker.publish(self._client, self._topic(board, one), b"", retain=True)

    async def while_online(
        self, board: str, reply: "asyncio.Future[T]", timeout: float
    ) -> T | None:
        """None if the board goes offline, or the time passes, before the reply comes."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not reply.done() and self.boards.online.get(board, not self._has_surveyed):
                    await self.boards.changed.wait()
        return reply.result() if reply.done() else None

    async def _command(self, board: str, method: str, params: Values) -> Reply:
        nonce = await self._nonce(board)
        payload = await self._signed(board, nonce, method, params)
        timeout = _SLOW.get(method, _TIMEOUT)
        reply = await self._exchange(board, payload, protocol.reference(payload), timeout)
        if not isinstance(reply, Reply):
            what = "did not answer" if self.boards.online.get(board, True) else "went offline"
            raise Refused(f"{board} {what} after '{method}' was sent. {_UNSURE}", code="no_answer")
        return reply

    async def _nonce(self, board: str) -> str:
        self.desk.known.key_of(board)
        self.desk.public_key  # noqa: B018 so that a mistake at this end is named first
        await self._follow(board)
        hello = Hello(secrets.token_hex(8))
        welcome = await self._exchange(board, msgspec.json.encode(hello), hello.id, HELLO_TIMEOUT)
        if isinstance(welcome, Welcome):
            return welcome.nonce
        if self.boards.online.get(board) is False:
            raise Refused(f"{board} is offline, so nothing was done", code="offline")
        raise Refused(
            f"{board} has not answered in {HELLO_TIMEOUT}s, so nothing was done; its link may have "
            "just failed, or its site file may list no 'operators'",
            code="offline",
        )

    async def _attach(self, board: str, params: Values) -> tuple[Values, Attachment | None]:
        """Leave a long parameter at the broker, in parts. Returns the others, and its list."""
        for name, value in params.items():
            if isinstance(value, str) and len(text := value.encode()) > PART:
                parts = [text[at : at + PART] for at in range(0, len(text), PART)]
                attachment = Attachment(name, [protocol.checksum(one) for one in parts])
                for topic, part in zip(attachment.topics, parts, strict=True):
                    await broker.publish(self._client, self._topic(board, topic), part, retain=True)
                return params | {name: None}, attachment
        return params, None

    async def _signed(
        self,
        board: str,
        nonce: str | None,
        method: str,
        params: Values,
        attachment: Attachment | None = None,
    ) -> bytes:
        command = Command(
            id=secrets.token_hex(8),
            key=str(self.desk.public_key),
            board=board,
            board_key=self.desk.known.key_of(board).fingerprint,
            nonce=nonce,
            method=method,
            params={name: value for name, value in params.items() if value is not None},
            attachment=attachment,
        )
        payload = await signatures.sign(
            msgspec.json.encode(command), "edged-command", self.desk.key_file
        )
        if len(payload) > protocol.MAX_MESSAGE:
            raise Invalid("the request is larger than the limit of 1.5 MiB")
        return payload

    async def _exchange(
        self, board: str, payload: bytes, to: str, timeout: float
    ) -> Reply | Welcome | None:
        with self._expecting(board, to) as reply:
            await broker.publish(self._client, self._topic(board, "commands"), payload, qos=0)
            return await self.while_online(board, reply, timeout)

    @contextmanager
    def _expecting(self, board: str, to: str) -> Iterator["asyncio.Future[Reply | Welcome]"]:
        self._waiting[board, to] = reply = asyncio.get_running_loop().create_future()
        try:
            yield reply
        finally:
            del self._waiting[board, to]
            if reply.done():
                reply.exception()  # which is then not logged as lost

    def _hear_reply(self, board: str, payload: bytes) -> None:
        heard = protocol.decode(protocol.detach(payload)[0], Reply | Welcome)
        if not (heard and (waiting := self._waiting.get((board, heard.to)))) or waiting.done():
            return
        if isinstance(heard, Welcome) or signed_body(
            payload, "edged-reply", self.desk.known.key_of(board)
        ):
            waiting.set_result(heard)
        else:
            waiting.set_exception(
                Refused(
                    f"the answer is not signed by the key that is enrolled for {board}. If its key "
                    f"was changed, run `edged fleet enroll {board}`. {_UNSURE}",
                    code="unverified",
                )
            )
        self.boards.changed.notify()

    async def _follow(self, board: str) -> None:
        if board not in self._followed:
            topics = [self._topic(board, "replies"), self._topic(board, "online")]
            await broker.subscribe(self._client, topics)
            self._followed.add(board)

    async def _read_retained(self, topics: list[str]) -> None:
        """mosquitto sends them before it answers the next request, which is made for that alone.

        While its queue is full, it drops such an answer too.
        """
        await broker.subscribe(self._client, topics)
        asked: list[asyncio.Task[None]] = []
        try:
            while not (asked and asked[-1].done()):
                request = broker.unsubscribe(self._client, [self._topic("-", "-")])
                asked.append(asyncio.create_task(request))
                await asyncio.wait(asked[-1:], timeout=2 ** (len(asked) - 1))
            asked[-1].result()
        finally:
            for one in asked:
                one.cancel()
            await asyncio.gather(*asked, return_exceptions=True)
        while len(self._client.messages):
            await asyncio.sleep(0)
        await asyncio.sleep(0.01)

    def _topic(self, board: str, name: str) -> str:
        return f"{self.desk.broker.prefix}/{board}/{name}"


def result_of(reply: Reply, board: str) -> Json:
    if not (error := reply.error):
        return reply.result
    kind: type[EdgedError] = Invalid if error.code == "invalid" else Refused
    # A broker could deliver a command, hide the reply, and then show the refusal of a second copy.
    doubt = f". {_UNSURE}" * (error.code in ("expired", "replayed"))
    raise kind(f"{board}: {error.message}{doubt}", code=error.code)
