"""Reminding one recipient of the incidents that are still open."""

from collections.abc import Callable

from edged.store import Store
from edged.views.status import Status

_MUTED_RETRY = 60


async def remind(
    store: Store, name: str, period: float, read_status: Callable[[], Status]
) -> float | None:
    """Queue the reminders that are due. Returns when to call again, if any incident is open.

    Call it when the recipient has nothing waiting, so that none pile up during an outage.
    """
    now, wake = store.clock.now(), list[float]()
    for incident in store.incidents.open():
        due = store.incidents.last_told(incident, name) + period
        if due > now:
            wake.append(due)
            continue
        watch = next((one for one in read_status().watches if one.incident == incident.id), None)
        if not watch or watch.state == "muted":
            wake.append(now + _MUTED_RETRY)
            continue
        cause = watch.detail if watch.state == "failing" else incident.cause
        await store.incidents.remind(incident, name, cause, watch.state)
        wake.append(now)
    return min(wake, default=None)
