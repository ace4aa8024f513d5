"""Request throughput against a loopback server with 200 ms of latency, 64 requests at once.

    python -m benchmarks.throughput [--problems N]

The real command runs, with prices and a cap, so every request commits a reservation and a reply.
The rate is taken at the server, from the first request's arrival to the last one's answer.
"""

import argparse
import tempfile
import time
from pathlib import Path

from tests.support.server import ScriptedServer, able_model, model_sections
from tests.support.studies import StudyFolder

LATENCY_SECONDS, CONCURRENCY = 0.2, 64


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=400)
    problems = parser.parse_args().problems
    arrivals = []

    def slow_model(body):
        arrivals.append(time.monotonic())
        time.sleep(LATENCY_SECONDS)
        return able_model(body)

    with ScriptedServer(slow_model) as server, tempfile.TemporaryDirectory() as folder:
        coder = f"concurrency = {CONCURRENCY}\nusd_per_million = {{ input = 1, output = 2 }}"
        text = "[design]\nintentions = []\nsamples = 10\n[budget]\nmax_usd = 100\n"
        text += model_sections(server.url, coder=coder, rephraser=None)
        StudyFolder(Path(folder)).write(text, problems).call("run", "--until", "generate")
    rate = len(arrivals) / (arrivals[-1] + LATENCY_SECONDS - arrivals[0])
    ceiling = CONCURRENCY / LATENCY_SECONDS
    print(f"{len(arrivals)} requests at {rate:.0f}/s, {rate / ceiling:.0%} of {ceiling:.0f}/s")


if __name__ == "__main__":
    main()
