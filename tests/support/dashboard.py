"""The real dashboard, served by the real command."""

import socket
from contextlib import contextmanager


@contextmanager
def serving(study, *arguments, env=None):
    """Yield the port, and fail if the server has logged an exception by the end."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with study.start("dashboard", "--port", str(port), *arguments, env=env) as process:
        try:
            assert f":{port}" in process.stderr.readline()
            yield port
        finally:
            process.terminate()
        assert "Traceback" not in process.communicate()[1]
