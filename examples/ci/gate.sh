#!/usr/bin/env bash
# Usage: gate.sh BASE, where BASE is the git revision whose template is in use.
# Fails unless template.txt is shown to solve at most 5 points fewer problems than that one.
set -euo pipefail
cd "$(dirname "$0")"

if [ -n "$(git ls-tree "$1" template.txt)" ]; then
  git show "$1:./template.txt" > template.main.txt
else  # The change that adds the gate has no old template. A mistyped BASE must still fail.
  git rev-parse --verify --quiet "$1^{commit}" > /dev/null
  cp template.txt template.main.txt
fi
promptcause run .
if cmp -s template.txt template.main.txt; then
  echo "The template is unchanged."
  exit 0
fi
promptcause check . --metric solved --factor template --level proposed --margin 0.05
