"""Our CodeBLEU beside the `codebleu` package, on the pairs that a TaskEval study scores.

    uv venv ../codebleu-env
    uv pip install --python ../codebleu-env codebleu==0.7.0 'tree-sitter-python<0.22'
    python -m benchmarks.codebleu PROBLEMS TASKEVAL_PARQUET ../codebleu-env/bin/python

The package needs an older tree-sitter, hence its own environment. The pairs are those of a seeded
sample of observations: each distinct program against its reference and against the other samples.
Both sides get the same text on one core, and are timed in CPU seconds without their imports.
"""

import argparse
import json
import subprocess
from pathlib import Path

import duckdb
from scipy.stats import spearmanr

from benchmarks.stopwatch import timed
from ingest.extraction.answer import extract_code
from ingest.languages.python import PYTHON
from ingest.measuring.similarity.codebleu import Parts, codebleu, parts_of, profile_of
from ingest.measuring.syntax import without_comments
from ingest.problems.loading import load_problems
from ingest.study.settings import ProblemSource

THEIR_PROGRAM = """
import json, logging, sys, time
from codebleu import calc_codebleu
logging.disable()
pairs = json.load(sys.stdin)
start = time.process_time()
scores = [calc_codebleu([reference], [code], "python") for code, reference in pairs]
json.dump([time.process_time() - start, [list(each.values()) for each in scores]], sys.stdout)
"""
OBSERVATIONS = """
    select problem_id, list(response order by sample) from read_parquet(?)
    group by problem_id, model, prompt order by md5(model || prompt || problem_id || ?) limit ?
"""


def sample_observations(problems, parquet, count, seed):
    """Return each observation's distinct programs, and its reference."""
    observations = []
    for key, responses in duckdb.execute(OBSERVATIONS, [str(parquet), str(seed), count]).fetchall():
        codes = {extract_code(response, problems[key]) for response in responses} - {None}
        observations.append((sorted(codes), problems[key].references[0]))
    return observations


def pairs_of(codes, reference):
    others = [(code, other) for code in codes for other in codes if other != code]
    return [(code, reference) for code in codes] + others


def read(code):
    return profile_of(code, PYTHON)


def score_by_observation(observations):
    """As a study does, read each of an observation's programs once."""
    scores = []
    for codes, reference in observations:
        profiles = {code: read(code) for code in [*codes, reference]}
        scores += [codebleu(profiles[a], profiles[b]) for a, b in pairs_of(codes, reference)]
    return scores


def score_by_pair(pairs):
    return [codebleu(read(code), read(reference)) for code, reference in pairs]


def score_with_package(python, pairs):
    output = subprocess.check_output(
        [python, "-I", "-c", THEIR_PROGRAM], input=json.dumps(pairs), text=True
    )
    return json.loads(output)


def fastest_cpu_seconds(pair):
    return min(timed(score_by_pair, [pair])[1].cpu_seconds for _ in range(5))


def compare(title, observations, python):
    pairs = [pair for observation in observations for pair in pairs_of(*observation)]
    their_seconds, theirs = score_with_package(python, pairs)
    ours, together = timed(score_by_observation, observations)
    _, apart = timed(score_by_pair, pairs)
    print(f"{title}: {len(pairs)} pairs")
    for name, spent in [
        ("the codebleu package", their_seconds),
        ("ours, each program read once an observation", together.cpu_seconds),
        ("ours, both programs read again for every pair", apart.cpu_seconds),
    ]:
        print(
            f"  {name:46} {spent / len(pairs) * 1e3:6.3f} ms a pair {their_seconds / spent:5.1f}x"
        )

    totals, *their_parts = zip(*theirs, strict=True)
    is_gold = [n < len(codes) for codes, _ in observations for n in range(len(codes) ** 2)]
    gold = [(a, b) for a, b, keep in zip(ours, totals, is_gold, strict=True) if keep]
    print(f"  rank correlation, all pairs: {spearmanr(ours, totals).statistic:.3f}")
    print(f"  rank correlation, against the reference only: {spearmanr(gold).statistic:.3f}")
    our_parts = zip(*(parts_of(read(a), read(b)) for a, b in pairs), strict=True)
    for name, mine, other in zip(Parts._fields, our_parts, their_parts, strict=True):
        print(f"    {name}: {spearmanr([each or 0 for each in mine], other).statistic:.3f}")
    unshared = sum(score == 0 for score in their_parts[-1])
    print(f"  pairs whose data-flow match of 0 the package counts as 1: {unshared}")


def show_growth(observations, python):
    print("Growth with size (real programs end to end, against themselves)")
    codes = [code for each, _ in observations for code in each]
    for count in (4, 16, 64, 256):
        pair = ["\n".join(codes[:count])] * 2
        seconds = fastest_cpu_seconds(pair)
        print(f"  {len(pair[0]):6} characters: {seconds / len(pair[0]) * 1e6:.2f} us a character")
    print("Growth with the nesting of loops")
    for depth in (4, 8, 12):
        loops = "".join(f"{' ' * n}for i{n} in range(n):\n" for n in range(depth))
        pair = [f"{loops}{' ' * depth}total += i0\n"] * 2
        ours = fastest_cpu_seconds(pair)
        theirs, _ = score_with_package(python, [pair])
        print(f"  {depth:2} loops: ours {ours * 1e3:.2f} ms, the package {theirs * 1e3:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("problems", type=Path)
    parser.add_argument("taskeval", type=Path)
    parser.add_argument("their_python")
    parser.add_argument("--observations", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    problems = load_problems(ProblemSource(source=arguments.problems), 0).chosen
    whole = sample_observations(
        problems, arguments.taskeval, arguments.observations, arguments.seed
    )
    bare = [
        (sorted({without_comments(c, PYTHON) for c in codes}), without_comments(reference, PYTHON))
        for codes, reference in whole
    ]
    compare("Without comments, as a study scores them", bare, arguments.their_python)
    compare("With comments and docstrings", whole, arguments.their_python)
    show_growth(bare, arguments.their_python)


if __name__ == "__main__":
    main()
