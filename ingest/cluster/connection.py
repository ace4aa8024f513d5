"""Joining a Ray cluster as a driver, with nothing of this machine's environment."""

import importlib.util
import ipaddress
import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from ingest.study.settings import Cluster
from warehouse.errors import UserError

WHERE = "study.toml, key cluster.address"

_SECONDS_TO_ANSWER = 5
_SWITCHES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would upload the current folder, with any keys that lie in it.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",
    # Ray would try for minutes where something else listens at the address.
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": "10",
}


@contextmanager
def joined(settings: Cluster) -> Iterator[None]:
    """Leaving the cluster ends all that we have started there."""
    if importlib.util.find_spec("ray") is None:
        raise UserError(
            "this study names a cluster, and Ray is not installed.",
            where=WHERE,
            fix="install promptcause's `ray` extra (`make install-ray`), or take [cluster] out.",
        )
    is_loopback = _reach(settings)
    os.environ.update(_SWITCHES)
    if is_loopback:  # Or Ray would swap the address for that of an outward interface.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    with redirect_stdout(sys.stderr):  # Ray tells of lost nodes on stdout, which is for our rows.
        try:
            _connect(settings)
            yield
        finally:
            ray.shutdown()


def _connect(settings: Cluster) -> None:
    import ray

    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(settings.address, log_to_driver=False, logging_level=logging.CRITICAL)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        raise UserError(
            f"the cluster at {settings.address} cannot be joined: {last_line(error)}",
            where=WHERE,
            fix="give the address that `ray start --head` printed, and run promptcause on one of "
            "its nodes, with its versions of Ray and Python, and its token if it has one.",
        ) from error
    finally:
        if signal.getsignal(signal.SIGTERM) is not on_termination:
            signal.signal(signal.SIGTERM, on_termination)


def last_line(error: BaseException) -> str:
    """Ray's messages end with their cause, after a traceback."""
    return (str(error).strip() or type(error).__name__).splitlines()[-1].strip()


def _reach(settings: Cluster) -> bool:
    """Fail at once where nothing listens, and say whether the address is a loopback one."""
    host, _, port = settings.address.rpartition(":")
    try:
        with socket.create_connection(
            (host.strip("[]"), int(port)), _SECONDS_TO_ANSWER
        ) as connection:
            return ipaddress.ip_address(connection.getpeername()[0]).is_loopback
    except (OSError, UnicodeError) as error:
        raise UserError(
            f"no cluster answers at {settings.address}: {error}.",
            where=WHERE,
            fix="start the cluster, correct the address, or take [cluster] out to run here.",
        ) from error
