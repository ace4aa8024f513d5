"""A small analysed warehouse with known effects, whose names are markup, script and formulas."""

import duckdb
import numpy as np
import pandas as pd

from promptcause.workflows.recommendations import write_recommendations
from tests.analysis.conftest import Marts

MODEL = "=1+1 <img src=x onerror=alert(1)> ![m](/image) ../{\\x}%_&"
LEVEL = '</script><a href="/link">**l**</a>$'
METRIC = "<b>faults</b>\x07"
PROBLEMS = 40


def observations():
    """LEVEL adds 0.3 to `solved` and 2 to METRIC, through `size`, for MODEL alone."""
    rng = np.random.default_rng(1)
    tones = ["plain", LEVEL, "idle"] * 2 * PROBLEMS
    prompts = pd.DataFrame({"problem_id": np.repeat(range(PROBLEMS), 6), "tone": tones})
    is_set, n = prompts.tone == LEVEL, len(prompts)
    prompts = prompts.assign(prompt_id=range(n), size=4 * is_set + rng.normal(size=n))
    return pd.concat(
        prompts.assign(model=model, solved=0.3 + 0.3 * is_set * responds + rng.uniform(-0.1, 0.1, n))
        .assign(**{METRIC: 5 + prompts["size"] / 2 * responds + rng.normal(size=n) / 5})
        .assign(rare=1.0 * (prompts.prompt_id == 1))
        for model, responds in ((MODEL, 1), ("steady", 0))
    )  # fmt: skip


def write(path, frame, factors=None, *, advise=False):
    with duckdb.connect(path) as db:
        marts = Marts(db)
        marts.fill(
            frame,
            factors or {"tone": ["plain", LEVEL, "idle"]},
            ["solved", METRIC, "rare"],
            ["size"],
        )
        db.execute("create table marts.runs as select 1.5::double as spend_usd")
        db.execute("update marts.dictionary set unit = 'share' where name = 'solved'")
        db.execute("update marts.dictionary set good_direction = 'lower' where name = ?", [METRIC])
        marts.analyse()
        if advise:
            write_recommendations(db)
    return path
