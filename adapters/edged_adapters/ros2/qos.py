"""Which quality of service (QoS) to ask a topic's publishers for."""

from collections.abc import Collection
from typing import Any, NamedTuple

from edged.devices import INTERNAL, ToolError
from edged_adapters.ros2.settings import Qos


class Policies(NamedTuple):
    """What a publisher offers, or a subscription asks for. False is the weaker of each.

    A policy that the middleware reports as unknown counts as the weaker, which matches any other.
    """

    reliable: bool
    latched: bool

    def profile(self, depth: int) -> Any:
        from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

        return QoSProfile(
            depth=depth,
            reliability=ReliabilityPolicy["RELIABLE" if self.reliable else "BEST_EFFORT"],
            durability=DurabilityPolicy["TRANSIENT_LOCAL" if self.latched else "VOLATILE"],
        )


def with_choice(chosen: Qos, default: Policies) -> Policies:
    return Policies(
        default.reliable if chosen.reliability == "auto" else chosen.reliability == "reliable",
        default.latched if chosen.durability == "auto" else chosen.durability == "transient_local",
    )


def requests(
    topic: str, offers: Collection[Policies], chosen: Qos, *, counting: bool = False
) -> set[Policies]:
    """The subscriptions that hear every publisher.

    No single one is best for all. A reliable one gets nothing from a best-effort publisher, and a
    best-effort one loses a large message if any fragment is lost. But two would hear some messages
    twice, so `counting` gets one, which also leaves out what was sent before it began.

    Raises:
        ToolError: The site file's choice would leave a publisher unheard, and so seem silent.
    """
    for offer in offers:
        wanted = with_choice(chosen, offer)
        if wanted.reliable > offer.reliable or wanted.latched > offer.latched:
            policy = "reliable" if wanted.reliable > offer.reliable else "transient_local"
            message = (
                f"'qos' asks for {topic} as {policy}, which a publisher does not offer; "
                "remove that key to match each publisher"
            )
            raise ToolError(INTERNAL, message, sent=False)
    each = {with_choice(chosen, offer) for offer in offers}
    return {Policies(all(one.reliable for one in each), False)} if counting and each else each
