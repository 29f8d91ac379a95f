"""Looks at an uplink from the interface outwards, and sends as little as it can."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Sequence
from ipaddress import ip_address
from typing import Protocol, TypeVar, get_args

from edged.devices import ToolError
from edged_adapters.network.facts import Address, Answer, Link, Reply, Survey
from edged_adapters.network.settings import NetworkSettings, Target

T = TypeVar("T")

STAGES = 4
"""Names, the target that answered last, the other targets, and the gateway."""

_ADDRESSES_OF_A_FAMILY = 2


class Wire(Protocol):
    """The interface and what lies beyond it. Each method returns within its `timeout`."""

    def link(self) -> Link: ...

    async def resolve(self, name: str, link: Link, timeout: float) -> list[Address] | None:
        """The name's addresses, which may be none. None if DNS does not answer."""

    async def probe(self, target: Target, address: Address, timeout: float) -> Answer: ...

    async def answers(self, gateways: set[Address], timeout: float) -> bool | None:
        """Whether any of these neighbours is there. None if the link cannot tell."""


class Surveyor:
    def __init__(self, settings: NetworkSettings, wire: Wire):
        self._settings, self._wire = settings, wire
        self._targets = list(settings.parsed_targets)
        """The one that was reached last comes first."""
        self._addresses: dict[str, list[Address]] = {
            one.host: [] if one.is_named else [ip_address(one.host)] for one in self._targets
        }
        """A name keeps its addresses while DNS is dead, which tells that from a dead link."""

    async def survey(self, timeout: float) -> Survey:
        """`timeout` is for each of the stages."""
        if (link := self._wire.link()).state != "up":
            return Survey(link)
        names = list({one.host for one in self._targets if one.is_named})
        found = await asyncio.gather(*(self._wire.resolve(one, link, timeout) for one in names))
        known = {name: one for name, one in zip(names, found, strict=True) if one is not None}
        self._addresses |= known
        answers = await self._try_targets(link, timeout)
        gateway = None
        # On a cellular link the gateway is the modem itself, which answers even when it has hung.
        if self._settings.kind != "cellular" and all(
            one.reply in ("silent", "unrouted") for one in answers
        ):
            gateway = await self._wire.answers(self._gateways(link), timeout)
        if not known:
            return Survey(link, "dead" if names else "unused", answers, gateway)
        return Survey(link, "works_here" if self._settings.dns else "works", answers, gateway)

    def _gateways(self, link: Link) -> set[Address]:
        used = [link.route_to(one) for some in self._addresses.values() for one in some]
        return {one.gateway for one in used or link.routes if one and one.gateway}

    async def _try_targets(self, link: Link, timeout: float) -> tuple[Answer, ...]:
        """One that edged itself cannot try is left out, if the others are enough to judge by."""
        targets = [one for one in self._targets if self._addresses[one.host]]
        results: list[Answer | ToolError] = []
        for batch in (targets[:1], targets[1:]):
            tries = (self._try(one, link, timeout) for one in batch)
            results += await gather_until(tries, _is_reached)
            if any(map(_is_reached, results)):
                results = list(filter(_is_reached, results))
                break
        answers = tuple(one for one in results if isinstance(one, Answer))
        errors = [one for one in results if isinstance(one, ToolError)]
        if errors and len(answers) < 2 and all(one.reply != "accepted" for one in answers):
            raise errors[0]
        return answers

    async def _try(self, target: Target, link: Link, timeout: float) -> Answer | ToolError:
        addresses = _a_few([one for one in self._addresses[target.host] if link.route_to(one)])
        probes = (self._wire.probe(target, one, timeout) for one in addresses)
        try:
            answers = await gather_until(probes, lambda one: one.reply in ("reached", "accepted"))
        except ToolError as error:
            return error
        reply, text = min(
            answers,
            key=lambda one: get_args(Reply).index(one.reply),
            default=Answer("unrouted", "has no route"),
        )
        if reply == "reached":
            self._targets.sort(key=lambda one: one != target)
        return Answer(reply, f"{target.label} {text}")


async def gather_until(
    work: Iterable[Coroutine[object, object, T]], is_enough: Callable[[T], bool]
) -> list[T]:
    """Results in the order of `work`, until one is enough. An error counts only if none is."""
    tasks = [asyncio.create_task(one) for one in work]
    try:
        pending = set(tasks)
        while pending:
            done, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            results = [one.result() for one in done if not one.exception()]
            if enough := list(filter(is_enough, results)):
                return enough
        return [one.result() for one in tasks]
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _is_reached(answer: Answer | ToolError) -> bool:
    return isinstance(answer, Answer) and answer.reply == "reached"


def _a_few(addresses: Sequence[Address]) -> list[Address]:
    families = ([one for one in addresses if one.version == version] for version in (4, 6))
    return [one for family in families for one in family[:_ADDRESSES_OF_A_FAMILY]]
