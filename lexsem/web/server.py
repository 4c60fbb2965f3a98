"""The HTTP server behind `lexsem serve`."""

import contextlib
import ipaddress
import socket
from collections.abc import Callable

import uvicorn

from lexsem.errors import LexsemError, UsageError
from lexsem.lexicon import Lexicon
from lexsem.web.api import LOOPBACK_HOSTS, create_app


def run_server(lexicon: Lexicon, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve `lexicon` until interrupted. `on_ready` is called with the URL once connections are accepted.

    On a loopback address the server accepts only local host names; on any other address it accepts all.
    """
    is_ipv6 = ":" in host
    with _open_listener(host, port, socket.AF_INET6 if is_ipv6 else socket.AF_INET) as listener:
        bound_address, bound_port, *_ = listener.getsockname()
        url_host = f"[{host}]" if is_ipv6 else host
        allowed_hosts = [*LOOPBACK_HOSTS, url_host] if ipaddress.ip_address(bound_address).is_loopback else ["*"]
        app = create_app(lexicon, allowed_hosts)
        with contextlib.suppress(LexsemError):  # Load the tagger now, so that the first request does not wait for it.
            lexicon.substitutes("a warm start", "warm")
        on_ready(f"http://{url_host}:{bound_port}/")
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])


def _open_listener(host: str, port: int, family: socket.AddressFamily) -> socket.socket:
    """Return a listening socket, or raise `UsageError` if the address cannot be bound."""
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise UsageError(
            f"cannot listen on {host} port {port}: {error.strerror}; try another --port or --host"
        ) from None
