PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN = $(VENV)/bin
PLUGIN = --include-package slu_allennlp
RUN = runs/assistant
DATA ?= fixtures/assistant

.PHONY: install train test lint benchmark

install: $(VENV)/installed

$(VENV)/installed: setup.py pyproject.toml .python-version
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[test,benchmark]'
	touch $@

train: install
	$(BIN)/allennlp train training_config/fast_offline.jsonnet -s $(RUN) --force $(PLUGIN)
	$(BIN)/allennlp evaluate $(RUN)/model.tar.gz fixtures/assistant/test $(PLUGIN)
	$(BIN)/slu parse $(RUN)/model.tar.gz 'Play Adele on Spotify'

# A file's tests share trained models. One thread each, as torch crawls on a contended core.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: install
	$(BIN)/python -m benchmarks.compare '$(DATA)' $(OPTIONS)
