PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench requirements

run: .venv/.app
	$(BIN)/streamlit run app.py

# Two test workers would fight over BLAS threads.
test: .venv/.dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(PARTS)

requirements: .venv/.dev
	$(BIN)/uv pip compile --quiet --universal --fork-strategy fewest --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" pyproject.toml -o requirements.txt

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Labelweave needs Python 3.11 or newer.")'
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/python -m pip install --quiet -c requirements.txt -e ".[dev]"
	touch $@

.venv/.bench: .venv/.dev
	$(BIN)/python -m pip install --quiet -c requirements.txt -e ".[bench]"
	touch $@
