"""A study's own dbt models, which join our project as a package.

Naming their folder among the project's `model-paths` would be simpler, but dbt writes the compiled
SQL of a model with an absolute path over the model's own file.
"""

import shutil
from pathlib import Path

PACKAGE = "study"
LINK_FOLDER = ".dbt"
WAY_BACK = "../../"
"""From the package to the study. dbt's messages name the user's files by this path."""

_PROJECT = f"""\
# Written by promptcause, so that dbt finds this study's own models.
name: {PACKAGE}
model-paths: [{WAY_BACK}models]
macro-paths: [{WAY_BACK}macros]
models:
  +materialized: table
"""


def own_model_files(study_folder: Path) -> list[Path]:
    """Return the files that dbt reads from a study. A `models` folder without SQL is not dbt's."""
    files = [
        path
        for folder in ("models", "macros")
        for path in (study_folder / folder).rglob("[!.#~]*")  # dbt skips editors' files too.
        if path.suffix in (".sql", ".py", ".yml", ".yaml", ".md") and path.is_file()
    ]
    models = study_folder / "models"
    return files if any(p.suffix == ".sql" and p.is_relative_to(models) for p in files) else []


def link_own_models(study_folder: Path) -> bool:
    """Let dbt find the study's models from now on, and say whether it has any."""
    link = study_folder / LINK_FOLDER
    if not own_model_files(study_folder):
        if (link / PACKAGE).exists():
            shutil.rmtree(link)
        return False
    (link / PACKAGE).mkdir(parents=True, exist_ok=True)
    (link / PACKAGE / "dbt_project.yml").write_text(_PROJECT, encoding="utf-8")
    (link / ".gitignore").write_text("*\n", encoding="utf-8")
    return True
