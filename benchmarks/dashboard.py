"""Whether people who browse the dashboard during a run meet errors, and how long they wait.

    python -m benchmarks.dashboard STUDY [--people 10] [--seconds 60]

It serves a copy of the study's warehouse. A visitor speaks Streamlit's websocket protocol, so a
time runs from asking for a page to its last element, and leaves out the browser's drawing.
"""

import argparse
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from dashboard.app import PAGES
from tests.support.server import unused_port
from warehouse.draft import STATUS_FILE, Draft
from warehouse.locks import writer_lock
from warehouse.progress import Progress
from warehouse.reading import find_warehouse

# What the dashboard shows in place of an exception that it understands.
SIGNS_OF_FAILURE = ("This cannot be shown now", 'class="pc-failure" role="alert"><pre>')


@contextmanager
def serving(folder: Path):
    port = unused_port()
    command = [sys.executable, "-m", "promptcause", "dashboard", str(folder), "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            if "The dashboard is at" not in (said := server.stderr.readline()):
                sys.exit(said)
            ThreadPoolExecutor().submit(shutil.copyfileobj, server.stderr, sys.stderr)
            address = f"ws://127.0.0.1:{port}/_stcore/stream"
            patience = {"open_timeout": 120, "ping_interval": None}
            yield lambda: connect(address, max_size=None, proxy=None, **patience)
        finally:
            server.terminate()


def view(connection, page: str) -> tuple[float, list[str]]:
    """Return the seconds that a page took, and the errors on it."""
    request, errors, has_heading = BackMsg(), [], False
    request.rerun_script.query_string = f"page={page}"
    started = time.perf_counter()
    connection.send(request.SerializeToString())
    while True:
        message = ForwardMsg.FromString(connection.recv(timeout=300))
        element = message.delta.new_element
        has_heading |= f"<h1>{PAGES[page].title}</h1>" in element.html.body
        if element.HasField("exception"):
            errors.append(f"{page}: {element.exception.type}: {element.exception.message}")
        elif any(sign in element.html.body for sign in SIGNS_OF_FAILURE):
            errors.append(f"{page}: {element.html.body}")
        is_over = message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        if message.HasField("script_finished") and is_over:
            missing = [] if has_heading else [f"{page}: not shown"]
            return time.perf_counter() - started, errors + missing


def browse(visit, first_page: int, deadline: float) -> list[tuple[float, list[str]]]:
    views = []
    with visit() as connection:
        for page in itertools.islice(itertools.cycle(PAGES), first_page, None):
            views.append(view(connection, page))
            time.sleep(1)  # Nobody reads faster.
            if time.monotonic() > deadline:
                break
    return views


def publish(folder: Path, deadline: float) -> int:
    """Publish as a run does, but every few seconds. Each time empties the dashboard's caches."""
    count = 0
    while time.monotonic() < deadline:
        with writer_lock(folder), Draft(folder) as draft:
            with Progress(folder / STATUS_FILE).stage("Writing", 5) as advance:
                for _ in range(5):
                    time.sleep(1)
                    advance()
            draft.db.execute("create or replace table published as select ? as count", [count])
            draft.publish(lambda: None)
        count += 1
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--people", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    if arguments.people < 1:
        parser.error("--people must be at least 1")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copyfile(find_warehouse(arguments.study), folder / "warehouse.duckdb")
        with serving(folder) as visit, ThreadPoolExecutor(arguments.people) as pool:
            with visit() as connection:  # A first view loads libraries, and is not timed.
                errors = [error for page in PAGES for error in view(connection, page)[1]]
            deadline = time.monotonic() + arguments.seconds
            people = [pool.submit(browse, visit, n, deadline) for n in range(arguments.people)]
            publications = publish(folder, deadline)
            views = [each for person in people for each in person.result()]
    times, found = zip(*views, strict=True)
    errors += itertools.chain(*found)
    print(
        f"{arguments.people} people, {publications} publications: {len(times)} views, median "
        f"{statistics.median(times):.2f} s, worst {max(times):.2f} s, {len(errors)} errors"
    )
    if errors:
        sys.exit("\n".join(sorted(set(errors))))


if __name__ == "__main__":
    main()
