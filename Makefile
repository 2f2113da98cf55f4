PYTHON ?= python3
BIN := .venv/bin
DEMO := --store build/demo
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test bench

demo: .venv/installed
	$(BIN)/kg ingest data/samples $(DEMO)
	$(BIN)/kg query who-knows operator=gather $(DEMO)
	$(BIN)/kg view $(DEMO)

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 3

bench: .venv/installed-dev
	$(BIN)/python benchmarks/startup.py
	$(BIN)/python benchmarks/linear.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/kills.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

# Compiling every module beforehand would take as long as the install. Python compiles those that are used.
.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
