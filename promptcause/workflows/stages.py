"""The stages of a run, in order. `run --until` names the last one to do."""

STAGES = ("rephrase", "generate", "grade", "analyse")
