PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
RUNNABLE := .venv/.runnable
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test lint accuracy public-model bench bench-headline bench-scale

install: $(INSTALLED)

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(RUNNABLE): pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) .
	touch $@

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) ".[dev]"
	touch $@ $(RUNNABLE)

demo: $(RUNNABLE)
	$(BIN)/bearing demo

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(TESTS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

accuracy: $(INSTALLED)
	$(BIN)/python -m benchmarks.accuracy $(PARTS)

public-model: $(INSTALLED)
	$(BIN)/python -m benchmarks.accuracy public_model

bench-headline: $(INSTALLED)
	$(BIN)/python -m benchmarks.headline $(PARTS)

bench: bench-headline
	$(BIN)/python -m benchmarks.kernels
	$(BIN)/python -m benchmarks.commands
	PATH="$(CURDIR)/.tools/bin:$$PATH" $(BIN)/python -m benchmarks.monitoring
	$(BIN)/python -m benchmarks.growth

bench-scale: $(INSTALLED)
	$(BIN)/python -m benchmarks.scale
