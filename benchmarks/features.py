"""The speed of all our linguistic features beside spaCy plus lftk's 220, on the same prompts.

    python -m benchmarks.features PROBLEMS TASKEVAL_PARQUET [--prompts N] [--lftk-prompts N]

Our time is everything from the texts to the tested table: importing spaCy and dbt, parsing the
prompts and their originals, reading the word norms, and `dbt build`. lftk gets a process on every
core, and its clock starts only once they have loaded spaCy. It works on each prompt apart from the
others, so `--lftk-prompts` can time it on a random sample and scale that up.
"""

import argparse
import functools
import multiprocessing
import random
import tempfile
import time
from pathlib import Path

import duckdb

from ingest.parsing import english
from ingest.parsing.columns import parse_columns
from ingest.parsing.stage import parse_missing
from ingest.problems.loading import load_problems
from ingest.rows import Prompt
from ingest.study.settings import ProblemSource
from ingest.workers.pool import Workers
from warehouse.cores import usable_cores
from warehouse.dbt import run_dbt
from warehouse.draft import Draft
from warehouse.progress import Progress
from warehouse.tables import insert

BUILD = "build --select +prompt_features --exclude-resource-type unit_test --log-level none"
LFTK_BATCH = 10


def time_ours(prompts, problems):
    """Return the seconds of parsing and of dbt, and the number of features."""
    with tempfile.TemporaryDirectory() as folder, Draft(Path(folder)) as draft:
        started = time.perf_counter()
        rows = [
            Prompt.of(key, {}, False, text)._asdict() | parse_columns(text, problems[key])
            for key, text in prompts
        ]
        insert(draft.db, "raw.prompts", rows)
        with Workers() as workers:
            parse_missing(draft.db, workers, Progress())
        parsed = time.perf_counter()
        run_dbt(draft, BUILD.split())
        built = time.perf_counter()
        complete = "select prompt_id from marts.prompt_features where t_kup + length_ratio > 0"
        assert len(draft.db.sql(complete).fetchall()) == len(prompts)
        n_features = len(draft.db.table("marts.prompt_features").columns) - 1
    return parsed - started, built - parsed, n_features


@functools.cache
def language():
    import spacy

    return spacy.load(english.model_folder())


def extract_with_lftk(texts):
    import lftk

    return lftk.Extractor(docs=list(language().pipe(texts))).extract()


def warm_up(ready):
    extract_with_lftk(["Load everything first."])
    ready.wait()


def time_lftk(texts):
    context = multiprocessing.get_context("spawn")
    ready = context.Barrier(usable_cores() + 1)
    batches = [texts[i : i + LFTK_BATCH] for i in range(0, len(texts), LFTK_BATCH)]
    with context.Pool(usable_cores(), warm_up, [ready]) as pool:
        ready.wait(timeout=300)
        started = time.perf_counter()
        pool.map(extract_with_lftk, batches, chunksize=1)
        return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("taskeval", type=Path)
    parser.add_argument("--prompts", type=int, help="default: all")
    parser.add_argument("--lftk-prompts", type=int, help="default: as many as ours")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    query = "select distinct problem_id, prompt from read_parquet(?) order by all"
    prompts = duckdb.execute(query, [str(arguments.taskeval)]).fetchall()
    random.Random(arguments.seed).shuffle(prompts)
    prompts = prompts[: arguments.prompts]
    problems = load_problems(ProblemSource(source=arguments.problems), 0).chosen
    english.model_folder()

    parsing, building, n_features = time_ours(prompts, problems)
    ours = parsing + building
    print(f"{len(prompts)} prompts on {usable_cores()} cores")
    print(f"promptcause, {n_features} features: {ours:.1f} s ({building:.1f} s of it in dbt)")
    sample = [text for _, text in prompts[: arguments.lftk_prompts]]
    measured = time_lftk(sample)
    theirs = measured * len(prompts) / len(sample)
    print(f"spaCy and lftk: {theirs:.1f} s ({measured:.1f} s for {len(sample)} prompts)")
    print(f"ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
