import json
from dataclasses import replace

import pytest

from ingest.inputs import load_inputs
from ingest.study.loading import load_study
from warehouse.errors import UserError


class Importer:
    """Writes files and their [[imports]] sections, and loads the study."""

    def __init__(self, study):
        self.study, self._text = study, ""

    def add(self, name, content, keys=""):
        """A list is written as JSON Lines, and None leaves the file as it is."""
        if isinstance(content, list | dict):
            records = content if isinstance(content, list) else [content]
            content = "".join(json.dumps(record) + "\n" for record in records)
        if content is not None:
            data = content if isinstance(content, bytes) else content.encode()
            (self.study.path / name).write_bytes(data)
        self._text += f"[[imports]]\npath = {json.dumps(str(name))}\n{keys}\n"
        return self

    def write(self, extra="", n_problems=None):
        text, self._text = self._text, ""
        return self.study.write(text + extra, n_problems)

    def load(self, extra="", n_problems=None):
        imported = load_inputs(load_study(self.write(extra, n_problems).path)).imported
        return replace(imported, samples=list(imported.samples))

    def refusal(self, extra="", n_problems=None):
        with pytest.raises(UserError) as caught:
            self.load(extra, n_problems)
        return str(caught.value)


@pytest.fixture
def importer(study):
    return Importer(study)
