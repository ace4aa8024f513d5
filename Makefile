BIN := .venv/bin
# requirements.txt pins the extras too. As constraints, it installs none of them by itself.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c requirements.txt

.PHONY: install install-dev install-norms install-ray install-huggingface demo test lint bench docs lock

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	test -x $(BIN)/uv || (python3 -m venv .venv && $(BIN)/pip install --quiet uv)
	$(INSTALL) -e .
	$(BIN)/python -m ingest.parsing.english
	touch $@

# No other target brings in `norms`, whose licence is non-commercial.
install-dev install-norms install-ray: install-%: .venv/installed-%

.venv/installed-%: .venv/installed
	$(INSTALL) -e ".[$*]"
	touch $@

# pip, unlike uv, follows a machine's own settings for where to find the right build of torch.
install-huggingface: install
	$(BIN)/pip install --quiet -c requirements.txt -e ".[huggingface]"

demo: install
	$(BIN)/promptcause demo

test: install-dev
	$(BIN)/pytest -n 2 --dist loadgroup

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# docs/benchmarks.md explains these. TASKEVAL is two paths: HumanEval's problems, and the samples.
STUDIES := small paper paper-x10 $(if $(TASKEVAL),taskeval taskeval-x10)

bench: install-dev
	$(BIN)/python -m benchmarks.commands bench-studies $(STUDIES) $(if $(TASKEVAL),--taskeval $(TASKEVAL))
	$(BIN)/python -m benchmarks.graph_recovery linear default stock-dibs-time --seeds 1 --stock-steps 3
	$(if $(TASKEVAL),$(BIN)/python -m benchmarks.grading $(TASKEVAL))
	$(if $(TASKEVAL),$(MAKE) install-norms && $(BIN)/python -m benchmarks.features $(TASKEVAL) --lftk-prompts 200)
	$(if $(CODEBLEU_PYTHON),$(BIN)/python -m benchmarks.codebleu $(TASKEVAL) $(CODEBLEU_PYTHON))

docs: install
	$(BIN)/python -m docs.generate

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" --extra dev --extra norms pyproject.toml -o requirements.txt
