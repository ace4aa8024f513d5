"""Who the dashboard serves. Every request here goes to a server of ours, over loopback."""

import asyncio
import http.client
import socket
from urllib.parse import urlencode

import pytest
from starlette.requests import Request

from dashboard import access
from dashboard.server import SECRET_VARIABLE
from promptcause.cli import main
from tests.support.dashboard import serving
from warehouse.draft import Draft

SECRET = "a secret & ünusual, too"
STREAM = "/_stcore/stream"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture
def study(study, monkeypatch):
    monkeypatch.delenv(SECRET_VARIABLE, raising=False)
    with Draft(study.path) as draft:
        draft.publish(lambda: None)
    return study


def send(port, path="/", secret=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    form = None if secret is None else urlencode({"secret": secret})
    connection.request("POST" if form else "GET", path, form, headers)
    return connection.getresponse()


def test_by_default_only_this_machines_own_pages_are_served(study):
    with serving(study) as port:
        for host in ("localhost", f"127.0.0.1:{port}", "[::1]:80"):
            assert send(port, Host=host).status == 200
        for host in ("elsewhere.invalid", "localhost.elsewhere.invalid", "[", ""):
            assert send(port, Host=host).status == 400
        assert send(port, STREAM, **UPGRADE, Origin=f"http://127.0.0.1:{port}").status == 101
        assert send(port, STREAM, **UPGRADE, Origin="http://127.0.0.1:1").status == 403
        assert send(port, STREAM, **UPGRADE, Host="elsewhere.invalid").status == 403
        assert "default-src 'self'" in send(port).headers["Content-Security-Policy"]


def test_a_team_gets_nothing_before_signing_in(study):
    paths = {"/": 200, "/index.html": 200, "/_stcore/metrics": 200, "/media/absent.csv": 404}
    with serving(study, "--host", "0.0.0.0", env={SECRET_VARIABLE: SECRET}) as port:
        for cookie in ("", f"promptcause_{port}=", f"promptcause_{port}=made-up"):
            assert {send(port, path, Cookie=cookie).status for path in paths} == {401}
            assert send(port, STREAM, **UPGRADE, Cookie=cookie).status == 403
        assert send(port, "/_stcore/agent/interact", secret=SECRET).status == 401
        for wrong in ("", SECRET[:-1], SECRET + "!", "x" * 10_000):
            refusal = send(port, secret=wrong)
            assert (refusal.status, refusal.headers["Set-Cookie"]) == (401, None)
            assert b"That is not the secret" in refusal.read()

        welcome = send(port, "/?page=sql", secret=SECRET)
        assert (welcome.status, welcome.headers["Location"]) == (303, "?page=sql")
        cookie, flags = welcome.headers["Set-Cookie"].split(";", 1)
        assert "HttpOnly" in flags and "SameSite=lax" in flags
        member = {"Cookie": cookie, "Host": "team.invalid"}
        assert {path: send(port, path, **member).status for path in paths} == paths
        assert send(port, STREAM, **UPGRADE, **member, Origin="https://team.invalid").status == 101
        assert send(port, STREAM, **UPGRADE, **member, Origin="http://127.0.0.1:1").status == 403


def test_wrong_guesses_are_limited_for_each_address_and_in_all(monkeypatch):
    sign_in = access.SignIn(SECRET, 1)

    def status(address, secret):
        async def receive():
            return {"body": urlencode({"secret": secret}).encode()}

        scope = {"type": "http", "client": (address, 1), "scheme": "http", "query_string": b""}
        return asyncio.run(sign_in.attempt(Request(scope, receive))).status_code

    assert [status("one", "wrong") for _ in range(12)] == [401] * 10 + [429] * 2
    assert (status("one", SECRET), status("another", SECRET)) == (429, 303)
    assert [status(str(n), "wrong") for n in range(92)] == [401] * 90 + [429] * 2
    monkeypatch.setattr(access, "GUESSING_SECONDS", 0)
    assert status("one", SECRET) == 303


def test_an_open_tab_is_cut_off_when_its_session_ends():
    sign_in, heard = access.SignIn(SECRET, 1), []
    sign_in._expiries["token"] = float("inf")

    async def app(scope, receive, send):
        heard.append((await receive())["type"])
        sign_in._expiries["token"] = 1.0
        heard.append((await receive())["type"])

    async def receive():
        return {"type": "websocket.receive"}

    scope = {"type": "websocket", "headers": [(b"cookie", b"promptcause_1=token")]}
    asyncio.run(access.Gate(app, sign_in)(scope, receive, None))
    assert heard == ["websocket.receive", "websocket.disconnect"]


@pytest.mark.parametrize(
    ("host", "secret", "complaint"),
    [("0.0.0.0", None, "takes a secret"), ("", None, "takes a secret"), ("0.0.0.0", "", "shorter"), ("127.0.0.1", "hunter2", "shorter")],
)  # fmt: skip
def test_it_does_not_start_without_a_good_secret(
    study, capsys, monkeypatch, host, secret, complaint
):
    if secret is not None:
        monkeypatch.setenv(SECRET_VARIABLE, secret)
    assert main(["dashboard", str(study.path), "--host", host]) == 2
    message = capsys.readouterr().err
    assert complaint in message and SECRET_VARIABLE in message and "hunter2" not in message


def test_a_port_in_use_is_explained(study, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["dashboard", str(study.path), "--port", str(taken.getsockname()[1])]) == 2
    assert "the port is in use" in capsys.readouterr().err
