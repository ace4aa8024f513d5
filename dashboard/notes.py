"""How to read each figure, in the same words on the pages and in the report."""

import pandas as pd

HEATMAP = (
    "Each cell is the change from the reference wording on the same problems. "
    "A grey one could be luck."
)
FOREST = "The dot is the best estimate, and the line is the range that very likely holds the truth."
SUBGROUPS = "These findings are clearly larger on some problems than on others."
REASONS = (
    "Up to three metrics that each wording clearly changes, and the two features of the prompt "
    "that account for most of each change. An arrow says how the wording moves the feature."
)
GRAPH = (
    "Links from features are observed, not tested: they assume that no unmeasured property of the "
    "prompt drives both ends. A missing link is no proof of no effect."
)
IMPORTED = (
    "Imported wordings were not assigned at random here, so anything else that differs between "
    "their prompts is part of their effect."
)


def on_effects(effects: pd.DataFrame) -> str:
    caveats = ["A change counts as clear only after allowing for how many were tested."]
    if effects.factor[effects.randomised].nunique() > 2:
        caveats.append("An intention's effect is an average over the other intentions.")
    if not effects.randomised.all():
        caveats.append(IMPORTED)
    return " ".join(caveats)
