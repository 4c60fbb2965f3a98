PYTHON ?= python3
BIN := .venv/bin
RECORD := $(BIN)/python -m experiments.support.results
export LEXSEM_DATA
# gensim has no build for Python 3.15, so it runs in an environment of its own. Any interpreter that has it will do.
LEXSEM_GENSIM_PYTHON ?= $(CURDIR)/build/gensim/bin/python
export LEXSEM_GENSIM_PYTHON

.PHONY: demo test test-gensim lint starter models experiments exp-paraphrases exp-pseudofit exp-similarity exp-senses exp-substitution exp-intensity exp-psts exp-neural exp-augmentation bench faults fuzz installs need-data

demo: .venv/.core
	$(BIN)/lexsem paraphrases imprisoned -k 5
	$(BIN)/lexsem senses bright charge
	$(BIN)/lexsem explain bug --pos n
	$(BIN)/lexsem similarity doctor physician
	$(BIN)/lexsem scale big
	@echo "The first substitution and the first build compile their kernels."
	$(BIN)/lexsem substitute "He was a bright boy." bright -k 5
	@echo "A pack of your own, here from 300 model-written sentence pairs."
	$(BIN)/lexsem build resources/demo/model-written.tsv -o build/demo
	$(BIN)/lexsem explain bug imprisoned --pack build/demo
	$(BIN)/lexsem examples bug virus --pack build/demo

test: .venv/.dev
	$(BIN)/python -m pytest

test-gensim: .venv/.dev $(LEXSEM_GENSIM_PYTHON)
	$(BIN)/python -m pytest -k gensim

$(CURDIR)/build/gensim/bin/python:
	micromamba create --yes --quiet --prefix build/gensim --channel conda-forge "gensim>=4.4"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

starter: need-data .venv/.core
	$(BIN)/python -m experiments.training.starter

# Refits the models whose inputs have changed. To refit others too: make models ONLY="train_ranker"
models: need-data .venv/.models
	$(BIN)/python -m experiments.training $(ONLY)

experiments: exp-paraphrases exp-pseudofit exp-similarity exp-senses exp-substitution exp-intensity exp-psts exp-neural exp-augmentation

exp-paraphrases exp-pseudofit exp-similarity exp-senses exp-substitution exp-intensity exp-psts: exp-%: need-data .venv/.experiments
	$(BIN)/python -m experiments.$*
	$(RECORD)

# For a short trial, which is not recorded: make exp-neural QUICK=1. To run some only: ONLY="induction hypernyms"
exp-neural: need-data .venv/.models
	$(BIN)/python -m experiments.neural $(if $(QUICK),--quick) $(ONLY)
	$(RECORD)

exp-augmentation: need-data .venv/.bench
	$(BIN)/python -m experiments.augmentation
	$(RECORD)

# To run some only: make bench ONLY="import senses server"
bench: need-data .venv/.bench $(LEXSEM_GENSIM_PYTHON)
	$(BIN)/python -m experiments.benchmarks $(ONLY)
	$(RECORD)

faults: .venv/.core
	$(BIN)/python -m experiments.stress.faults
	$(RECORD)

fuzz: .venv/.dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m experiments.stress.fuzz 300

# PYTHONS names other interpreters to install for.
installs: .venv/.dev
	$(BIN)/python -m experiments.stress.installs $(PYTHONS)
	$(RECORD)

need-data:
	@test -d "$(LEXSEM_DATA)" || { echo "Set LEXSEM_DATA to a directory for the data, and run: lexsem fetch gold"; exit 1; }

.venv/.core: setup.cfg
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev .venv/.neural .venv/.experiments .venv/.models .venv/.bench: .venv/.%: setup.cfg
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@ .venv/.core
