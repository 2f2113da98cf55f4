PYTHON ?= python3
BIN := .venv/bin
DEMO := --store build/demo
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo lint quick test accuracy bench

demo: .venv/installed
	$(BIN)/kg ingest data/samples $(DEMO)
	$(BIN)/kg query who-knows operator=gather $(DEMO)
	$(BIN)/kg view $(DEMO)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The tests that start no server, browser or command.
quick: lint
	$(BIN)/pytest -n 2 -q -m "not slow"

test: lint
	$(BIN)/pytest -n 3

# MIRRORS holds the bare clones that the keys describe, each as OWNER+NAME/repo.
accuracy: .venv/installed-dev
	$(BIN)/python benchmarks/accuracy.py $(MIRRORS) $(STORES)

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
