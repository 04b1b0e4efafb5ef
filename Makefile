PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS)

.PHONY: install demo test test-postgres lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt $(wildcard voiceapp/locale/*/LC_MESSAGES/*.po)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q voiceapp orders tools
	touch $@

demo: install
	$(BIN)/voiceapp demo

.venv/models: .venv/installed
	$(BIN)/python -m tests.support.models
	touch $@

# The conversation's examples must take its every branch. Measuring would slow the other tests.
test: .venv/models
	$(BIN)/coverage run -m pytest tests/conversation --ignore tests/conversation/test_interleavings.py
	$(BIN)/coverage report
	$(PYTEST)

# Any other test would do just what it did above.
test-postgres: .venv/models
	$(BIN)/python -m tests.support.programs $(PYTEST) -m database --ignore tests/production

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
