"""Who is served. Every request passes here first: pages, the websocket, media and downloads."""

import hmac
import secrets
import time
from pathlib import Path
from string import Template
from urllib.parse import parse_qs, urlsplit

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
SESSION_SECONDS = 12 * 60 * 60

GUESSING_SECONDS = 60
# In that time. The second holds for a guesser with many addresses.
GUESSES_EACH, GUESSES_IN_ALL = 10, 100

_LONGEST_FORM = 4096
_FORM = Template(Path(__file__).with_name("sign_in.html").read_text(encoding="utf-8"))
_HEADERS = [
    # Should some text ever be taken for markup, the browser still calls no other host.
    (
        b"content-security-policy",
        b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
        b"form-action 'self'; frame-ancestors 'self'",
    ),
    (b"referrer-policy", b"same-origin"),
]


class SignIn:
    """Exchanges the team's secret for a session, which ends in time or with the server."""

    def __init__(self, secret: str, port: int) -> None:
        self._secret = secret.encode(errors="replace")
        self._cookie = f"promptcause_{port}"  # Browsers share cookies among a host's ports.
        self._expiries: dict[str, float] = {}
        self._wrong_guesses: list[tuple[float, str]] = []  # when, and from which address

    def knows(self, connection: HTTPConnection) -> bool:
        return time.time() < self._expiries.get(connection.cookies.get(self._cookie, ""), 0)

    async def attempt(self, request: Request) -> Response:
        form = b""
        while len(form) <= _LONGEST_FORM:
            message = await request.receive()
            form += message.get("body", b"")
            if not message.get("more_body"):
                break
        # Nothing is awaited from here on, so guesses sent together are still counted one by one.
        address = request.client.host if request.client else ""
        if self._must_wait(address):  # with the right secret too, or guessing could go on
            return _ask_for_the_secret("Too many wrong guesses. Try again in a minute.", 429)
        given = parse_qs(form.decode(errors="replace")).get("secret", [""])[0]
        if not hmac.compare_digest(given.encode(), self._secret):
            self._wrong_guesses.append((time.monotonic(), address))
            return _ask_for_the_secret("That is not the secret.")
        token, now = secrets.token_urlsafe(32), time.time()
        self._expiries = {key: end for key, end in self._expiries.items() if end > now}
        self._expiries[token] = now + SESSION_SECONDS
        # Back to the view that was asked for, so that a shared link survives signing in.
        response = RedirectResponse("?" + request.scope["query_string"].decode("latin-1"), 303)
        is_https = request.scope["scheme"] == "https"
        response.set_cookie(self._cookie, token, SESSION_SECONDS, secure=is_https, httponly=True)
        return response

    def until_it_ends(self, connection: HTTPConnection, receive: Receive) -> Receive:
        """Hang up on an open tab when its session ends, since it could still query and spend."""

        async def checked() -> Message:
            message = await receive()
            if self.knows(connection):
                return message
            return {"type": "websocket.disconnect", "code": 1008}

        return checked

    def _must_wait(self, address: str) -> bool:
        since = time.monotonic() - GUESSING_SECONDS
        self._wrong_guesses = recent = [each for each in self._wrong_guesses if each[0] > since]
        own = sum(sender == address for _, sender in recent)
        return own >= GUESSES_EACH or len(recent) >= GUESSES_IN_ALL


class Gate:
    """Without sign-in, serves only requests that name this machine. With it, only the signed-in."""

    def __init__(self, app: ASGIApp, sign_in: SignIn | None) -> None:
        self._app = app
        self._sign_in = sign_in

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_HEADERS]
            await send(message)

        answer: ASGIApp = self._app
        if scope["type"] != "lifespan" and (own := await self._own_answer(scope, receive)):
            answer = own if scope["type"] == "http" else WebSocketClose()
        elif scope["type"] == "websocket" and self._sign_in:
            receive = self._sign_in.until_it_ends(HTTPConnection(scope), receive)
        await answer(scope, receive, send_with_headers)

    async def _own_answer(self, scope: Scope, receive: Receive) -> Response | None:
        """Return None to let the request through."""
        connection = HTTPConnection(scope)
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        # Streamlit would let in any page on localhost, and go online to judge other origins.
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if self._sign_in is None:
            # Else any web page could reach us, through a name of its own that points here.
            return None if _is_loopback(host) else PlainTextResponse("Invalid host header.", 400)
        if scope.get("method") == "POST" and not scope["path"].startswith("/_stcore/"):
            return await self._sign_in.attempt(Request(scope, receive))
        return None if self._sign_in.knows(connection) else _ask_for_the_secret()


def _is_loopback(host: str) -> bool:
    try:
        return urlsplit(f"//{host}").hostname in LOOPBACK_NAMES
    except ValueError:
        return False


def _ask_for_the_secret(complaint: str = "", status: int = 401) -> Response:
    form = _FORM.substitute(complaint=complaint)
    return HTMLResponse(form, status, {"cache-control": "no-store"})
