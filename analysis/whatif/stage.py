"""The part of a run that fits whatever a what-if will need."""

from collections.abc import Collection, Mapping, Sequence

import duckdb

from analysis.cores import in_threads
from analysis.effects import Effect
from analysis.feature_effects import FeatureEffect
from analysis.graph.data import GraphData
from analysis.graph.prepare import Prepared
from analysis.mediation import explain_findings
from analysis.study import Study
from analysis.whatif import tables
from analysis.whatif.joint import fit_joints
from analysis.whatif.levels import level_terms
from analysis.whatif.predictor import fit_predictors
from analysis.whatif.rewordings import Rewordings
from analysis.whatif.shifts import shift_terms
from analysis.whatif.structure import Structure
from analysis.whatif.terms import compressed
from warehouse.feature_sql import computable_features


def store_whatif(
    db: duckdb.DuckDBPyConnection,
    study: Study,
    prepared: Mapping[str, Prepared],
    effects: Sequence[Effect],
    slopes: Sequence[FeatureEffect],
    seed: int,
) -> None:
    computable = computable_features(db)
    features = [each.name for each in study.features]
    structures = {model: tables.read_structure(db, model, features) for model in study.models}

    def fit(model: str) -> tables.Fitted:
        data, own = prepared[model].data, [slope for slope in slopes if slope.model == model]
        return fit_whatif(model, study, data, structures[model], effects, own, computable, seed)

    tables.write(db, dict(zip(study.models, in_threads(fit, study.models), strict=True)))


def fit_whatif(
    model: str,
    study: Study,
    candidates: GraphData | None,
    structure: Structure,
    effects: Sequence[Effect],
    slopes: Sequence[FeatureEffect],
    computable: Collection[str],
    seed: int,
) -> tables.Fitted:
    """`computable` names the features that can be worked out for a prompt outside the study."""
    explanations = explain_findings(model, study, effects, slopes)
    terms = list(level_terms(model, study, effects, explanations))
    joints = []
    for joint, its_terms in fit_joints(model, study, effects):
        joints.append(joint)
        terms += its_terms
    # Features that only mirror the templates would give any new prompt a template's effect.
    if not candidates or not candidates.tier("feature"):
        return tables.Fitted(list(compressed(terms)), joints, [], [])
    terms += shift_terms(model, study, candidates, structure, slopes)

    rows, names = study.models[model], [feature.name for feature in study.features]
    rewordings = Rewordings(rows.where(rows.measured(*names)), study.levels)
    spans = list(rewordings.spans(names, structure.features))
    inputs = [span.feature for span in spans if span.feature in computable]
    predictors = list(fit_predictors(model, study, inputs, seed))
    return tables.Fitted(list(compressed(terms)), joints, spans, predictors)
