"""The native formats, in the order that they are tried."""

from ingest.imports.formats import evalplus, inspect_ai, lm_eval, promptfoo

FORMATS = (evalplus.RESULTS, evalplus.SAMPLES, inspect_ai.LOG, lm_eval.SAMPLES, promptfoo.RESULTS)
