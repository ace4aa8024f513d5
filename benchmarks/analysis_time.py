"""The CPU time of analysing a finished study afresh, imports included, and then again unchanged.

python -m benchmarks.analysis_time WAREHOUSE [--discovery dibs|search]
"""

import argparse
import shutil
import tempfile
import time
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
            started = time.process_time()
            analyse(db, Progress(), discovery=arguments.discovery, seed=0)
            print(f"  {arguments.discovery}, {attempt}: {time.process_time() - started:.1f} s")


if __name__ == "__main__":
    main()
