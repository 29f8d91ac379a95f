"""Sending the daemon's traces, for a site that has `traces`."""

from functools import partial

from edged.core.supervision import Supervisor
from edged.site.site import Site
from edged.store import Store
from edged.traces.exporter import Exporter


def start_tracing(site: Site, store: Store, supervisor: Supervisor) -> None:
    settings = site.spec.traces
    assert settings is not None

    def headers() -> dict[str, str]:
        if not (file := settings.token_file):
            return {}
        return {"Authorization": f"Bearer {site.secrets.read({'token': file})['token']}"}

    exporter = Exporter(store, settings.url, site.name, headers)
    supervisor.keep_running("sending traces", partial(exporter.run, store.outbox.changed))
