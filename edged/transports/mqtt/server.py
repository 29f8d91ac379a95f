"""Taking commands from the broker: prove who sent each, that it is fresh, and call `Control`."""

import asyncio
import secrets
from contextlib import suppress
from functools import partial

import aiomqtt
import msgspec
from msgspec import structs

from edged.control import OPERATIONS, Control, KeyHolder, Operation, Principal
from edged.core.data import Values
from edged.core.errors import EdgedError, Invalid, Refused, suggest
from edged.core.supervision import Supervisor
from edged.core.waiting import await_to_end
from edged.fleet import protocol, signatures
from edged.fleet.keyring import BoardKeys, Keyring
from edged.fleet.protocol import Command, Failure, Hello, Reply, Welcome
from edged.notify import broker
from edged.site.operators import PublicKey
from edged.store import Store
from edged.transports.mqtt import following
from edged.transports.mqtt.limits import Allowance, Inbox, Refusals
from edged.transports.mqtt.nonces import Nonces
from edged.transports.mqtt.retained import Retained
from edged.views.fleet import BoardState

MAX_AT_ONCE = 16
MAX_FOLLOWERS = 8
PAUSE = 10
"""Seconds for which a flooded board does not listen, so that the broker stops sending."""

_BURST, _PER_SECOND = 100, 20
_COST_OF_A_REFUSAL = 5
"""In messages. It may have taken two runs of ssh-keygen."""
_ECHO_TIMEOUT = 5
_SUBJECT = "commands from the broker"
_NOT_ITS_FAULT = ("signing", "store", "full", "busy", "incomplete")
_MARK = "mark"


class CommandServer:
    """It outlives its connections, so a reply goes out on whichever is up by then."""

    queue_type: type[asyncio.Queue[aiomqtt.Message]] = Inbox

    def __init__(
        self, board: str, control: Control, keyring: Keyring, store: Store, supervisor: Supervisor
    ):
        self._board, self._control, self._keyring = board, control, keyring
        self._supervisor, self._clock, self._ledger = supervisor, store.clock, store.ledger
        self._nonces, self._refusals = Nonces(store.clock), Refusals(store.ledger, store.clock)
        self._allowance = Allowance(store.clock, _BURST, _PER_SECOND)
        self._connection: tuple[aiomqtt.Client, str] | None = None
        self._working: dict[asyncio.Task[None], Operation] = {}
        self._orders: set[str] = set()
        """Those under way. The broker sends each again at every connection."""
        self._retained = Retained()
        self._echoes: dict[str, asyncio.Event] = {}
        supervisor.spawn(_SUBJECT, self._refusals.record_counts())

    async def with_keys(self, state: BoardState) -> BoardState:
        if not (keys := await self._keys()):
            return state
        return structs.replace(state, key=keys.public, revoked=keys.revoked, serial=keys.serial)

    async def encode(self, message: BoardState | Values) -> bytes:
        """Unsigned if it cannot be signed, since a notification is still worth having."""
        body, is_state = msgspec.json.encode(message), isinstance(message, BoardState)
        if keys := await self._keys():
            try:
                return await keys.sign(body, "edged-state" if is_state else "edged-event")
            except EdgedError as error:
                self._supervisor.report(_SUBJECT, error)
        return body

    async def subscribe(self, client: aiomqtt.Client, topic: str) -> None:
        await broker.subscribe(client, _topics(topic))

    async def serve(self, client: aiomqtt.Client, topic: str) -> None:
        self._connection = connection = client, topic
        self._retained.use(connection)
        try:
            async for message in client.messages:
                name = message.topic.value.removeprefix(f"{topic}/")
                if self._retained.hear(name, message.payload):
                    continue
                if self._allowance.left < 1:
                    await self._wait_out_flood(client, topic)
                else:
                    self._allowance.spend(1)
                    await self._receive(name, message.payload)
        finally:
            if self._connection is connection:
                self._connection = None
                self._retained.use(None)

    async def hears_itself(self) -> bool:
        """Whether a message to this board's own commands comes back through the broker."""
        heard = self._echoes[name := secrets.token_hex(8)] = asyncio.Event()
        with suppress(TimeoutError):
            async with asyncio.timeout(_ECHO_TIMEOUT):
                if await self._publish("commands", msgspec.json.encode(Hello(name))):
                    await heard.wait()
        return self._echoes.pop(name).is_set()

    async def leave_mark(self, mark: str) -> bool:
        return await self._publish(_MARK, mark.encode(), retain=True) and await self.has_mark(mark)

    async def has_mark(self, mark: str) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(4 * _ECHO_TIMEOUT):
                return await self._retained.read(_MARK, _ECHO_TIMEOUT) == mark.encode()
        return False

    async def _wait_out_flood(self, client: aiomqtt.Client, topic: str) -> None:
        await self._refusals.add("flood", f"too many messages, so none is read for {PAUSE}s")
        await broker.unsubscribe(client, _topics(topic))
        await self._clock.sleep(PAUSE)
        while len(client.messages):
            await anext(client.messages)
        await self.subscribe(client, topic)

    async def _receive(self, name: str, payload: bytes) -> None:
        """One at a time, up to the point where a command is known to be good."""
        order = None if name == "commands" else name
        if not payload:  # a retained order has been cleared
            return
        if (reference := protocol.reference(payload)) in self._orders:
            return
        body, signature = protocol.detach(payload)
        too_large = len(payload) > protocol.MAX_MESSAGE
        received = None if too_large else protocol.decode(body, Hello | Command)
        if isinstance(received, Hello) and not order:
            await self._welcome(received)
        elif not isinstance(received, Command):
            await self._refusals.add("malformed", "too large" if too_large else "not a command")
            await self._clear(order)
        elif keys := await self._keys():
            await self._take(received, body, signature, keys, reference, order)

    async def _welcome(self, hello: Hello) -> None:
        if heard := self._echoes.get(hello.id):
            heard.set()
        else:
            welcome = Welcome(hello.id[:64], self._nonces.issue())
            await self._publish("replies", msgspec.json.encode(welcome))

    async def _take(
        self,
        command: Command,
        body: bytes,
        signature: str | None,
        keys: BoardKeys,
        to: str,
        order: str | None,
    ) -> None:
        by = ""
        try:
            by = (await _signer(command, body, signature)).fingerprint
            who = self._control.principal(KeyHolder(by, revoked=by in keys.revoked))
            by = who.name
            operation = self._admit(command, keys)
        except EdgedError as error:
            self._allowance.spend(_COST_OF_A_REFUSAL)
            await self._refusals.add(error.code, f"{command.method[:50]}: {error.message}", by)
            await self._reply(Reply(to=to, error=Failure(error.code, error.message)), keys, order)
            return

        if command.nonce is None:  # anyone can send an order again, and it is not yet known as old
            self._allowance.spend(_COST_OF_A_REFUSAL)

        async def answer() -> None:
            try:
                reply = await self._carry_out(command, operation, who, to)
                parts = command.attachment.topics if command.attachment else []
                await self._reply(reply, keys, order, *parts)
            finally:
                self._orders.discard(to)

        if command.nonce is None:
            self._orders.add(to)
        self._working[task := self._supervisor.spawn(_SUBJECT, answer())] = operation
        task.add_done_callback(self._working.pop)

    def _admit(self, command: Command, keys: BoardKeys) -> Operation:
        if (command.board, command.board_key) != (self._board, keys.fingerprint):
            message = f"it is for '{command.board[:64]}' with the key {command.board_key[:50]}"
            raise Refused(message, code="wrong_board")
        if command.nonce is not None:
            self._nonces.spend(command.nonce, command.id[:64])
        if not (operation := OPERATIONS.get(name := command.method[:50])):
            raise Invalid(f"no method '{name}'{suggest(name, OPERATIONS)}")
        if command.nonce is None and not operation.may_wait:
            raise Refused("it has no nonce, so it could have been held back", code="expired")
        followers = sum(one.streams for one in self._working.values()) * operation.streams
        if len(self._working) >= MAX_AT_ONCE or followers >= MAX_FOLLOWERS:
            raise Refused("too many commands are under way; try again soon", code="busy")
        return operation

    async def _carry_out(
        self, command: Command, operation: Operation, who: Principal, to: str
    ) -> Reply:
        try:
            params = command.params
            if attachment := command.attachment:
                who.require(operation.right)
                params = params | {attachment.param: await self._retained.fetch(attachment)}
            call = partial(operation.call, self._control, who, params)
            # An order can be replayed, so only its effect is recorded.
            if command.nonce and operation.right in who.rights and not operation.only_looks:
                await self._ledger.note("command", by=who.name, note=command.method)
            if operation.streams:
                return await following.gather(call, to)
            work = asyncio.create_task(call())
            # What changes the board must finish, even if the daemon is told to stop.
            may_stop = operation.only_looks or operation.may_wait
            return Reply(to=to, result=await (work if may_stop else await_to_end(work)))
        except EdgedError as error:
            if error.code in ("forbidden", "replayed", "mismatch"):
                await self._refusals.add(error.code, f"{command.method}: {error.message}", who.name)
            code = "invalid" if isinstance(error, Invalid) else error.code
            return Reply(to=to, error=Failure(code, error.message))
        except Exception as error:
            cause = self._supervisor.report(f"the request '{command.method}'", error)
            return Reply(to=to, error=Failure("internal", f"a fault in edged: {cause}"))

    async def _reply(self, reply: Reply, keys: BoardKeys, *retained: str | None) -> None:
        """`keys` are those that the desk knew, even if the command was to change them."""
        if len(body := msgspec.json.encode(reply)) > protocol.MAX_MESSAGE - 1000:
            failure = Failure("too_large", "it was done, but its answer is over 1.5 MiB")
            body = msgspec.json.encode(Reply(to=reply.to, error=failure))
        if not (reply.error and reply.error.code in _NOT_ITS_FAULT):
            for topic in retained:
                await self._clear(topic)
        try:
            await self._publish("replies", await keys.sign(body, "edged-reply"))
        except EdgedError as error:
            self._supervisor.report(_SUBJECT, error)

    async def _clear(self, order: str | None) -> None:
        """Or the broker would send it again at every connection."""
        if order:
            await self._publish(order, b"", retain=True)

    async def _publish(self, topic: str, payload: bytes, *, retain: bool = False) -> bool:
        if self._connection:
            with suppress(aiomqtt.MqttError):
                client = self._connection[0]
                await broker.publish(client, self._topic(topic), payload, qos=0, retain=retain)
                return True
        return False

    def _topic(self, name: str) -> str:
        return f"{self._connection[1] if self._connection else ''}/{name}"

    async def _keys(self) -> BoardKeys | None:
        subject = "the board's key"
        try:
            keys = await self._keyring.read()
        except EdgedError as error:
            self._supervisor.set_problem(subject, error.message)
            return None
        self._supervisor.clear_problem(subject)
        return keys


def _topics(board: str) -> list[str]:
    return [f"{board}/commands", f"{board}/orders/+"]


async def _signer(command: Command, body: bytes, signature: str | None) -> PublicKey:
    with suppress(ValueError):
        key = PublicKey.of(command.key)
        if signature and await signatures.is_signed(body, signature, "edged-command", key):
            return key
    raise Refused("its signature is not valid", code="bad_signature")
