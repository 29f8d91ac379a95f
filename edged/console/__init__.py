"""The web console. It runs on the operator's machine, in a process of its own."""

import secrets
import socket
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from edged.core.errors import Refused


def run_console(
    site_file: Path, port: int, *, of_fleet: bool, announce: Callable[[str], object]
) -> None:
    """Serve until Ctrl-C. `announce` is told the address."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise Refused("the console is not installed; install edged[console]", code="not_found")
    import uvicorn

    from edged.console.app import create_app
    from edged.console.sources import choose_source

    source, token = choose_source(site_file, of_fleet=of_fleet), secrets.token_urlsafe(24)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Refused(f"cannot listen on port {port}: {error.strerror}") from error
    with listener:
        announce(f"The console for {source.title} is at this address, until Ctrl-C:")
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/")
        settings = uvicorn.Config(
            create_app(source, token),
            log_level="critical",  # its log would hold the token
            server_header=False,
            proxy_headers=False,
            ws="none",
            limit_concurrency=100,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(settings).run([listener])
