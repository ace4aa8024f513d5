"""Serving the dashboard: to this machine, or behind a sign-in to a team."""

import errno
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

from dashboard.access import LOOPBACK_NAMES, Gate, SignIn
from dashboard.app import show
from dashboard.theme import STREAMLIT_OPTIONS
from warehouse.errors import UserError
from warehouse.reading import read

SECRET_VARIABLE = "PROMPTCAUSE_DASHBOARD_SECRET"

_SHORTEST_SECRET = 16
_DEFAULT_PORTS = range(8501, 8521)
_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorLinks": False,  # They would send an error's text to a search engine.
    "client.toolbarMode": "viewer",
    # Else every visitor's look for a new run, every few seconds, costs a full garbage collection.
    "runner.postScriptGC": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    **STREAMLIT_OPTIONS,
}


def serve(warehouse: Path, host: str, port: int | None) -> None:
    secret = _secret_for(host)
    with read(warehouse):  # Refuses a file that is no warehouse, before there is a page to fail.
        pass

    def page() -> None:
        show(warehouse.absolute())

    load_config_options(_OPTIONS)
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        gate = Middleware(Gate, sign_in=SignIn(secret, port) if secret else None)
        app = st.App(page, middleware=[gate])
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        access = f", for those who know {SECRET_VARIABLE}" if secret else ""
        print(f"The dashboard is at {address}{access} (Ctrl-C stops it).", file=sys.stderr)
        config = uvicorn.Config(
            app,
            log_level="warning",
            timeout_graceful_shutdown=1,
            h11_max_incomplete_event_size=1 << 20,  # An address can hold a prompt or a query.
        )
        uvicorn.Server(config).run([listener])


def _secret_for(host: str) -> str | None:
    """A secret counts on loopback too, where a proxy may be passing on others' requests."""
    secret = os.environ.get(SECRET_VARIABLE)
    if secret is None and host in LOOPBACK_NAMES:
        return None
    if secret is None or len(secret) < _SHORTEST_SECRET:
        raise UserError(
            "serving other machines takes a secret for them to sign in with."
            if secret is None
            else f"the secret is shorter than {_SHORTEST_SECRET} characters, and could be guessed.",
            where=f"--host {host}" if secret is None else SECRET_VARIABLE,
            fix=f"set {SECRET_VARIABLE}, such as to the output of `openssl rand -hex 16`, "
            "and give it to your team.",
        )
    return secret


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in [port] if port else _DEFAULT_PORTS:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise UserError(
                    "this is not an address of this machine.",
                    where=f"--host {host}",
                    fix="give one without a port, or 0.0.0.0 for all of them.",
                ) from error
    raise UserError(
        "the port is in use, or is not open to this user.",
        where=f"--port {port or _DEFAULT_PORTS[0]}",
        fix="give another with --port.",
    )
