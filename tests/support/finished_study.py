"""A whole study through the real command line: `short` makes the model fail, and nothing else matters."""

from tests.support.server import ScriptedServer, able_model, completion, model_sections, prompt_of
from tests.support.studies import StudyFolder

PRICED = 'api_key_env = "TEST_KEY"\nconcurrency = 4\nusd_per_million = { input = 1, output = 2 }\n'
KEY = {"TEST_KEY": "sk-made-up"}
DESIGN = '[design]\nintentions = ["length", "formal"]\nprompts_per_problem = 8\nsamples = 2\n'


def script(body):
    is_filtered = (
        body["model"] == "coder" and "plus 3," in prompt_of(body) and "formal" in prompt_of(body)
    )
    return completion(None, "content_filter") if is_filtered else able_model(body)


def run(folder):
    study = StudyFolder(folder)
    with ScriptedServer(script) as server:
        study.write(DESIGN + model_sections(server.url, coder=PRICED, rephraser=PRICED), 24)
        problems = study.path / "problems.jsonl"
        problems.write_text(problems.read_text().replace("return x + 23", "return x"))
        study.output = study.call("run", env=KEY)
        study.requests = server.requests
    return study
