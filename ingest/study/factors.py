"""The factors that a study varies: built-in intentions, the user's own, and imported ones."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ingest.study.settings import Settings, UserFactor
from ingest.study.suggestions import suggest
from warehouse.errors import BadInputError

NONE = "none"
REPHRASED = "rephrased"


class Wording(NamedTuple):
    text: str = ""
    """An instruction to the rephraser, or a template that holds {prompt}."""
    system: str | None = None


@dataclass(frozen=True)
class Factor:
    name: str
    kind: Literal["rephrased", "intention", "template", "imported"]
    reference: str
    levels: dict[str, Wording]


def designed_factors(settings: Settings) -> tuple[Factor, ...]:
    if not settings.models:
        return ()
    own = [_user_factor(name, factor) for name, factor in settings.factors.items()]
    built_in = [
        Factor(name, "intention", NONE, {NONE: Wording(), **levels})
        for name, levels in _chosen_intentions(settings).items()
        if name not in settings.factors
    ]
    factors = (*built_in, *own)
    if any(factor.kind == "intention" for factor in factors):
        plain = {NONE: Wording(), "yes": Wording("Rephrased with no further instruction.")}
        return (Factor(REPHRASED, "rephrased", NONE, plain), *factors)
    return factors


def _chosen_intentions(settings: Settings) -> dict[str, dict[str, Wording]]:
    catalogue = tomllib.loads((Path(__file__).parent / "intentions.toml").read_text("utf-8"))
    default, optional = catalogue["default"], catalogue["optional"]
    offers = {name: (name, levels) for name, levels in (optional | default).items()}
    for name, levels in [*default.items(), *optional.items()]:
        offers |= {f"{name}={level}": (name, {level: text}) for level, text in levels.items()}

    chosen: dict[str, dict[str, Wording]] = {}
    for wish in default if settings.design.intentions is None else settings.design.intentions:
        if wish in settings.factors:
            continue
        if wish not in offers:
            valid = [offer for offer in offers if not offer.endswith("=yes")]
            raise BadInputError(
                f"there is no intention {wish!r}.", suggest(wish, valid), "design.intentions"
            )
        name, levels = offers[wish]
        chosen.setdefault(name, {}).update({level: Wording(text) for level, text in levels.items()})
    return chosen


def _user_factor(name: str, factor: UserFactor) -> Factor:
    key = f"factors.{name}"
    is_template = factor.kind == "template"
    levels = {NONE: Wording("{prompt}" * is_template)} if factor.reference == NONE else {}
    for level_name, level in factor.levels.items():
        has_wording = bool(level.wording and level.wording.strip())
        if has_wording == is_template or (has_wording and len(level.model_fields_set) > 1):
            raise BadInputError(
                f"this level does not suit a factor of kind {factor.kind!r}.",
                "give a template's level `template` or `system`, and an intention's level a text.",
                f"{key}.levels.{level_name}",
            )
        levels[level_name] = Wording(level.wording or level.template_text, level.system_text)

    if not is_template and (factor.reference != NONE or NONE in factor.levels):
        raise BadInputError(
            "an intention's reference level is always `none`, which gives no instruction.",
            "take out `reference`, and give no level the name `none`.",
            key,
        )
    if factor.reference not in levels:
        raise BadInputError(
            f"the reference {factor.reference!r} is not one of the factor's levels.",
            suggest(factor.reference, levels),
            f"{key}.reference",
        )
    if len(set(levels.values())) < 2:
        raise BadInputError(
            "this factor has nothing to compare.", "give it at least two levels that differ.", key
        )
    return Factor(name, factor.kind, factor.reference, levels)
