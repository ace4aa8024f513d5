"""Serving the dashboard, to this machine only."""

import socket
import sys
from contextlib import suppress
from pathlib import Path

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from streamlit.web.bootstrap import load_config_options

from dashboard.app import show
from warehouse.errors import UserError
from warehouse.reading import read

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_DEFAULT_PORTS = range(8501, 8521)
_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "viewer",
    "server.fileWatcherType": "none",
    "server.headless": True,
    "theme.light.primaryColor": "#2b7bba",
    "theme.dark.primaryColor": "#5aa6e0",
}


def serve(warehouse: Path, host: str, port: int | None) -> None:
    if host not in _LOOPBACK_NAMES:
        raise UserError(
            "the dashboard has no sign-in, so it serves this machine only.",
            where=f"--host {host}",
            fix="leave out --host, and reach it from elsewhere with `ssh -L 8501:127.0.0.1:8501`.",
        )
    with read(warehouse):  # Refuses a file that is no warehouse, before there is a page to fail.
        pass

    def page() -> None:
        show(warehouse.absolute())

    # Without the check on Host, any web page could reach us through a name that points here.
    only_loopback = Middleware(TrustedHostMiddleware, allowed_hosts=_LOOPBACK_NAMES)
    app = st.App(page, middleware=[only_loopback])
    load_config_options(_OPTIONS)
    with _listen(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://{host}:{listener.getsockname()[1]}"
        print(f"The dashboard is at {address} (Ctrl-C stops it).", file=sys.stderr, flush=True)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    for candidate in [port] if port else _DEFAULT_PORTS:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", candidate))
    raise UserError(
        "the port is in use, or is not open to this user.",
        where=f"--port {port or _DEFAULT_PORTS[0]}",
        fix="give another with --port.",
    )
