#!/usr/bin/env bash
# Usage: gate.sh BASE, where BASE is the git revision whose template is in use.
# Fails unless template.txt is shown to solve at most 5 points fewer problems than that one.
set -euo pipefail
cd "$(dirname "$0")"

git show "$1:./template.txt" > template.main.txt
promptcause run .
if cmp -s template.txt template.main.txt; then
  echo "The template is unchanged."
  exit 0
fi
promptcause check . --metric solved --factor template --level proposed --margin 0.05
