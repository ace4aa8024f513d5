"""The time to analyse a finished study afresh, with imports and workers, and again unchanged.

python -m benchmarks.analysis_time WAREHOUSE [--discovery dibs|search]
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import duckdb

from analysis.run import analyse
from warehouse.progress import Progress


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("warehouse", type=Path)
    parser.add_argument("--discovery", choices=["dibs", "search"], default="dibs")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        duckdb.connect(shutil.copy(arguments.warehouse, folder)) as db,
    ):
        db.execute("delete from meta.stages")
        sizes = db.sql("select count(*) || ' ' || kind || 's' from marts.dictionary group by kind")
        [(n_rows,)] = db.sql("select count(*) from marts.observations").fetchall()
        print(f"{n_rows:,} observations,", ", ".join(size for (size,) in sizes.fetchall()))
        for attempt in ("afresh", "unchanged"):
            started = os.times()
            analyse(db, Progress(), discovery=arguments.discovery, seed=0)
            *cpu, wall = (now - then for now, then in zip(os.times(), started, strict=True))
            print(f"  {arguments.discovery}, {attempt}: {wall:.1f} s, {sum(cpu):.1f} s of CPU")


if __name__ == "__main__":
    main()
