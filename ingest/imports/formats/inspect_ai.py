"""Inspect AI: a log as one JSON document, or as an `.eval` archive with an entry per sample."""

import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from ingest.imports.formats.base import Format, scored_table
from ingest.imports.messages import joined, text_of
from ingest.imports.table import Row, Table, cells_of, flattened, refuse_repeats
from ingest.limits import RECORD, check_expansion
from ingest.study.record_files import Record, json_value
from warehouse.errors import UserError, located

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:  # Inspect compresses its entries with Zstandard.
    from backports.zstd import ZstdError, zipfile

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_TRUTHS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_NOT_THE_MODELS_FAULT = ("grader_failed", "scoring_failed", "excluded")
_FINISH_REASONS = {"max_tokens": "length", "model_length": "length"}
_OTHER_COLUMNS = ("id", "epoch", "target", "metadata", "total_time", "working_time")
_ATTACHMENT = "attachment://"
_BYTES_IN_A_READ = 4096


def _is_log(record: Mapping[str, Any]) -> bool:
    spec = record.get("eval")
    return isinstance(spec, dict) and "task" in spec and "model" in spec


def _read_archive(path: Path) -> Iterator[Record]:
    """Yield the log as its JSON form has it, without the transcripts, which are most of it."""
    try:
        with located(path), zipfile.ZipFile(path) as archive:
            sizes = [entry.file_size for entry in archive.infolist()]
            check_expansion(path.stat().st_size, sum(sizes))
            RECORD.check(max(sizes, default=0), "an entry of this archive")
            # A sample that was run again has a second entry of the same name, and the last counts.
            names = dict.fromkeys(archive.namelist())
            header = "header.json" if "header.json" in names else "_journal/start.json"
            log = _entry(archive, header)
            entries = [n for n in names if n.startswith("samples/") and n.endswith(".json")]
            if any(name.endswith("/skeleton.json") for name in entries):
                raise ValueError("its samples were converted to chunks")
            samples = [_entry(archive, name) | {"events": []} for name in entries]
            yield str(path), log | {"samples": samples}
    except (
        *(OSError, EOFError, KeyError, TypeError, ValueError, RuntimeError),
        *(zipfile.BadZipFile, zlib.error, ZstdError),
    ) as error:
        raise UserError(
            f"this cannot be read as an Inspect AI log: {error}.",
            where=path,
            fix="import the whole file, as `inspect eval` wrote it.",
        ) from error


def _entry(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as entry:  # Only small reads stop at the size that the entry declares.
        content = b"".join(iter(lambda: entry.read(_BYTES_IN_A_READ), b""))
    return json_value(content.decode("utf-8-sig", "surrogatepass"), name)


def _read(path: Path, records: Sequence[Record]) -> Table:
    ((_, log),) = records
    if not log.get("samples"):
        raise UserError(
            "this Inspect AI log holds no samples.",
            where=path,
            fix="import a run that got as far as a sample, and had no --no-log-samples.",
        )
    samples = sorted(log["samples"], key=lambda each: (str(each["id"]), each["epoch"]))
    rows = [_row(path, log["eval"]["model"], sample) for sample in samples]
    refuse_repeats((row.place, row.place) for row in rows)
    scores = [name for sample in samples for name, _ in flattened(_scores(sample))]
    table = scored_table(rows, [*scores, "output_tokens"])
    if not any(sample.get("scores") or sample.get("score") for sample in samples):
        table.notes.append("The run was never scored.")
    if (status := log.get("status", "started")) != "success":
        table.notes.append(f"The run did not finish (its status is `{status}`).")
    return table


def _row(path: Path, model: str, sample: Mapping[str, Any]) -> Row:
    output = sample.get("output") or {}
    choice = (output.get("choices") or [{}])[0]
    stop, tokens = choice.get("stop_reason"), (output.get("usage") or {}).get("output_tokens")
    # A prompt that did not fit is logged with the provider's complaint in place of a reply.
    is_refused = output.get("error") or (stop == "model_length" and not tokens)
    # An error after the reply, such as a scorer's, leaves a reply that can still be graded here.
    has_reply = bool(choice) and not is_refused and not sample.get("invalidation")
    is_sound = not (is_refused or sample.get("error") or sample.get("invalidation"))
    is_sound &= stop != "content_filter"
    cells = {
        **{name: sample.get(name) for name in _OTHER_COLUMNS},
        **{name: value if is_sound else None for name, value in flattened(_scores(sample))},
        "output_tokens": tokens if is_sound else None,
        "input": joined(_input(sample)),
        "problem_id": sample["id"],
        "model": model,
        "prompt": _prompt(sample),
        "response": text_of(_content(choice["message"], sample)) if has_reply else None,
        "finish_reason": None if is_refused and stop == "model_length" else _finish(stop),
    }
    place = f"{path}, sample {sample['id']}, epoch {sample['epoch']}"
    return Row(place, cells_of(cells), target=sample.get("target"))


def _finish(stop: str | None) -> str | None:
    return None if stop is None or stop == "unknown" else _FINISH_REASONS.get(stop, stop)


def _input(sample: Mapping[str, Any]) -> list[dict[str, Any]]:
    given = sample["input"]
    return [{"role": "user", "content": given}] if isinstance(given, str) else list(given)


def _prompt(sample: Mapping[str, Any]) -> str:
    """Return what was sent before the model first spoke, as the solvers had worded it."""
    sent = takewhile(
        lambda message: message["role"] != "assistant" or message.get("source") == "input",
        sample.get("messages") or _input(sample),
    )
    return joined([{"content": _content(message, sample)} for message in sent])


def _content(message: Mapping[str, Any], sample: Mapping[str, Any]) -> object:
    """A text may stand for an attachment of the sample."""
    attachments = sample.get("attachments") or {}

    def resolved(text: str) -> object:
        is_link = text.startswith(_ATTACHMENT)
        return attachments.get(text.removeprefix(_ATTACHMENT), text) if is_link else text

    if isinstance(content := message.get("content") or "", str):
        return resolved(content)
    return [resolved(block["text"]) for block in content if block.get("type") == "text"]


def _scores(sample: Mapping[str, Any]) -> dict[str, Any]:
    scores = sample.get("scores") or ({"score": sample["score"]} if sample.get("score") else {})
    return {
        name: _number(score["value"])
        for name, score in scores.items()
        if (score.get("reason") or (score.get("metadata") or {}).get("unscored_reason"))
        not in _NOT_THE_MODELS_FAULT
    }


def _number(value: Any) -> Any:
    """Convert a score as Inspect's metrics do, except that an unknown word is not taken as 0."""
    if isinstance(value, dict):
        return {name: _number(each) for name, each in value.items()}
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        return float(value)
    return _GRADES.get(value, _TRUTHS.get(value.lower(), value))


LOG = Format("an Inspect AI log", _is_log, _read, archives={".eval": _read_archive})
