PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-postgres lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt $(wildcard voiceapp/locale/*/LC_MESSAGES/*.po)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/voiceapp demo

test: install
	$(BIN)/pytest

# The tests in tests/production bring their own database, so `test` has run them already.
test-postgres: install
	$(BIN)/python -m tests.support.programs $(BIN)/pytest --ignore tests/production

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
