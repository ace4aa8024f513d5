"""The real dashboard, served by the real command."""

from contextlib import contextmanager

from tests.support.server import unused_port


@contextmanager
def serving(study, *arguments, env=None):
    """Yield the port, and fail if the server has logged an exception by the end."""
    port = unused_port()
    with study.start("dashboard", "--port", str(port), *arguments, env=env) as process:
        try:
            assert f":{port}" in process.stderr.readline()
            yield port
        finally:
            process.terminate()
        assert "Traceback" not in process.communicate()[1]
