"""The rules that tie a study's sections to each other."""

from collections.abc import Iterable

from ingest.study.factors import Factor
from ingest.study.model_settings import Model
from ingest.study.settings import Settings
from warehouse.dictionary import FIXED_COLUMNS, built_in_columns, built_in_marks
from warehouse.errors import BadInputError


def check_rules(settings: Settings, factors: tuple[Factor, ...]) -> None:
    _check_sections(settings, factors)
    _check_models(settings)
    _check_budget(settings)
    _check_names(settings, factors)


def _check_sections(settings: Settings, factors: tuple[Factor, ...]) -> None:
    if not settings.models and not settings.imports:
        raise BadInputError(
            "there is nothing to study.", "add [[models]] or [[imports]].", "models"
        )
    if not settings.models and (settings.factors or settings.rephraser):
        raise BadInputError(
            "there is no model to try these wordings on.",
            "add [[models]]. The factors of an import go in its own `factors` key.",
            "factors" if settings.factors else "rephraser",
        )
    if settings.models and settings.problems is None:
        raise BadInputError(
            "the models have no problems to solve.", "add [problems] with a `source`.", "problems"
        )
    if settings.cluster and settings.grading.sandbox == "off":
        raise BadInputError(
            "without the sandbox, generated code could take over the whole cluster.",
            'take out `sandbox = "off"`, or [cluster].',
            "grading.sandbox",
        )
    if any(factor.kind == "intention" for factor in factors) and settings.rephraser is None:
        raise BadInputError(
            "intentions need a model to rephrase with.",
            "add [rephraser], or set `intentions = []` under [design].",
            "rephraser",
        )


def _check_models(settings: Settings) -> None:
    for place, model in enumerate(settings.models):
        for earlier in settings.models[:place]:
            if model.name == earlier.name:
                raise BadInputError(
                    f"two models are named {model.name!r}.",
                    "rename one.",
                    f"models[{place + 1}].name",
                )
            same_place = (model.provider, model.base_url) == (earlier.provider, earlier.base_url)
            if model.identity == earlier.identity and not same_place:
                raise BadInputError(
                    f"{earlier.name!r} and {model.name!r} differ only in where they run, which is "
                    "not part of a reply's key, so they would share their replies.",
                    "give one of them a `revision`, which can be any text for a server's model.",
                    f"models[{place + 1}]",
                )


def _check_budget(settings: Settings) -> None:
    models: dict[str, Model] = {"rephraser": settings.rephraser} if settings.rephraser else {}
    models |= {f"models[{place}]": model for place, model in enumerate(settings.models, 1)}
    for key, model in models.items():
        if model.is_hosted and settings.budget.max_usd is None:
            raise BadInputError(
                f"{model.model!r} is hosted, and the study has no spending cap.",
                "add [budget] with `max_usd`.",
                "budget.max_usd",
            )
        if model.is_hosted and model.usd_per_million is None:
            raise BadInputError(
                f"{model.model!r} is hosted and has no price, so the cap could not be kept.",
                "add `usd_per_million = { input = 0.5, output = 1.5 }` with its prices, or zeros.",
                f"{key}.usd_per_million",
            )


def _check_names(settings: Settings, factors: Iterable[Factor]) -> None:
    """Factors, metrics and features become columns, whose names ignore letter case."""
    built_in = built_in_columns()
    owners = {name: (name, "a built-in column") for name in FIXED_COLUMNS}
    owners |= {
        name: (name, "a metric" if kind == "metric" else "a built-in feature")
        for name, kind in built_in.items()
    }

    def claim(name: str, owner: str, key: str, *, shared: bool) -> None:
        taken = owners.get(name.lower())
        if taken and not (shared and taken == (name, owner)):
            raise BadInputError(
                f"the name {name!r} is taken: {taken[0]!r} is {taken[1]}.", "choose another.", key
            )
        if not name.strip() or "\0" in name:
            raise BadInputError("this name is blank.", "give it a name.", key)
        owners[name.lower()] = (name, owner)

    for factor in factors:
        claim(factor.name, "a factor of the design", f"factors.{factor.name}", shared=False)
    for place, source in enumerate(settings.imports, 1):
        key = f"imports[{place}]"
        for name, reference in source.factors.items():
            owner = f"an imported factor with the reference {reference!r}"
            claim(name, owner, f"{key}.factors", shared=True)
        for name in source.metrics:
            is_lower = name in source.lower_is_better and name not in built_in
            owner = "a metric where lower is better" if is_lower else "a metric"
            claim(name, owner, f"{key}.metrics", shared=True)
        for name in source.features:
            claim(name, "an imported feature", f"{key}.features", shared=True)
        for name in built_in.keys() & source.lower_is_better:
            if built_in_marks()[name].get("good_direction") != "lower":
                raise BadInputError(
                    f"{name!r} is a built-in metric, for which lower is not better.",
                    "rename the column, or take it off this list.",
                    f"{key}.lower_is_better",
                )
        for name in set(source.lower_is_better) - set(source.metrics):
            raise BadInputError(
                f"{name!r} is not among this import's metrics.",
                "add it to `metrics` too.",
                f"{key}.lower_is_better",
            )
