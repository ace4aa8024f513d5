#!/usr/bin/env bash
# Usage: gate.sh BASE [OPTION...], where BASE is the git revision whose wording is in use.
# Fails unless system.txt and template.txt are shown to solve at most 5 points
# fewer problems than that wording. Options such as `--margin 0.1` go to `promptcause check`.
set -euo pipefail
base=${1:?give the git revision to compare with, such as origin/main}
shift
cd "$(dirname "$0")"
git rev-parse --verify "$base^{commit}" > /dev/null

is_at_base() { [ -n "$(git ls-tree "$base" "$1")" ]; }
if ! is_at_base template.txt; then
  echo "This change adds the gate, so there is no old wording to compare with."
  exit 0
fi
for name in system template; do
  if is_at_base $name.txt; then git show "$base:./$name.txt"; fi > $name.main.txt
done
if cmp -s system.txt system.main.txt && cmp -s template.txt template.main.txt; then
  echo "The wording is unchanged."
  exit 0
fi
promptcause run .
promptcause check . --metric solved --factor template --level proposed --margin 0.05 "$@"
