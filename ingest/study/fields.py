"""The kinds of value that the sections of study.toml share."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo

from ingest.limits import PROMPT
from warehouse.errors import BadInputError


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


def _existing(path: Path, info: ValidationInfo) -> Path:
    # Not resolved: a virtual environment's python is a link, and means something else if followed.
    found: Path = (info.context or {}).get("folder", Path.cwd()) / os.path.expanduser(path)  # noqa: PTH111
    if not os.path.exists(found):  # noqa: PTH110 (Path.exists raises if a name is too long)
        raise BadInputError(
            f"{found} does not exist.", "give a path that is absolute or relative to this file."
        )
    return found


def has_the_prompt(template: str) -> str:
    if "{prompt}" not in template:
        raise BadInputError(
            "there is no {prompt} in it, so the model would never see the task.",
            "write {prompt} where the task belongs.",
        )
    return template


def _fits_a_prompt(text: str) -> str:
    PROMPT.check(len(text), "this text")
    return text


ExistingPath = Annotated[Path, Field(strict=False), AfterValidator(_existing)]
Name = Annotated[str, Field(min_length=1)]
PromptText = Annotated[str, AfterValidator(_fits_a_prompt)]
Count = Annotated[int, Field(ge=1, lt=2**63)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
