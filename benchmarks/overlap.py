"""What grading during generation saves, and what it costs the requests.

    python -m benchmarks.overlap [--problems N] [--latency SECONDS] [--concurrency N]

The same generated study runs `--until grade` twice against a slow loopback server: as it ships,
and with no problem handed over before the end. The two warehouses must hold the same results.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.meter import measure
from benchmarks.studies import Generated
from tests.support.server import ScriptedServer
from tests.support.studies import StudyFolder
from warehouse.draft import STATUS_FILE

WITHOUT_OVERLAP = """
import runpy
from promptcause.workflows.overlap import Overlap
Overlap.add = lambda self, prompts: None
runpy.run_module("promptcause", run_name="__main__")
"""
WAYS = {"overlapped": ["-m", "promptcause"], "in turn": ["-c", WITHOUT_OVERLAP]}
LEFT_OVER = (
    "Catching up",
    "Extracting code",
    "Grading programs",
    "Checking syntax",
    "Measuring code",
)


def run(folder: Path, way: str, options: argparse.Namespace) -> list:
    generated, arrivals = Generated(options.problems, timeout=3.0), []

    def slow_model(body):
        arrivals.append(time.monotonic())
        time.sleep(options.latency)
        return generated.answer(body)

    study = StudyFolder(folder)
    with ScriptedServer(slow_model) as server:
        text = generated.write(folder, server.url)
        study.write(text.replace("base_url", f"concurrency = {options.concurrency}\nbase_url"))
        command = [sys.executable, *WAYS[way], "run", folder, "--until", "grade"]
        whole, stages = measure(command, folder / STATUS_FILE)
    rate = len(arrivals) / (arrivals[-1] + options.latency - arrivals[0])
    left_over = sum(stages[name].seconds for name in LEFT_OVER if name in stages)
    print(
        f"{way:10} {whole.seconds:6.1f} s in all, {whole.cpu_seconds:6.1f} CPU-s; "
        f"{len(arrivals)} requests at {rate:.1f}/s; "
        f"{left_over:.1f} s of grading and measuring after the last reply",
        flush=True,
    )
    return study.rows("from marts.observations order by all")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=50)
    parser.add_argument("--latency", type=float, default=1.0)
    parser.add_argument("--concurrency", type=int, default=16, help="for each model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        overlapped, in_turn = (run(Path(folder, way), way, options) for way in WAYS)
    print(f"{len(in_turn)} observations, {'equal' if overlapped == in_turn else 'DIFFERENT'}")
    sys.exit(overlapped != in_turn)


if __name__ == "__main__":
    main()
