PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
UV := $(BIN)/uv
NEEDED := $(shell cat .python-version)
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info[:2] < tuple(map(int, "$(NEEDED)".split("."))))'

.PHONY: install pins demo test test-gpu lint docs bench reproduce-ieval reproduce-vbench

install: $(INSTALLED)

# An environment that an older Python made is replaced.
$(UV): .python-version
	$(if $(shell $(PYTHON) $(NEW_ENOUGH) 2>/dev/null && echo yes),,$(error gsiqa needs Python $(NEEDED) or later, which $(PYTHON) is not. Name one, as in: make PYTHON=python$(NEEDED)))
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null || $(PYTHON) -m venv $(if $(wildcard $(VENV)/pyvenv.cfg),--clear) $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade uv
	@touch $@

$(INSTALLED): $(UV) requirements.txt pyproject.toml
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode \
		--requirement requirements.txt --editable .
	@touch $@

pins: $(UV)
	$(UV) pip compile --quiet --python $(BIN)/python --upgrade --universal --all-extras \
		--no-header --no-annotate pyproject.toml --output-file requirements.txt

demo: $(INSTALLED)
	$(BIN)/python train.py model=splatqa

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -m "not gpu" --numprocesses 2 --dist loadfile

test-gpu: $(INSTALLED)
	$(BIN)/python -m pytest -m gpu

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python -m docs.generate

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(BENCH)

reproduce-ieval reproduce-vbench: $(INSTALLED)
	$(if $(DATA),,$(error Name the data: make $@ DATA=DIR, or DATA=demo))
	$(BIN)/gsiqa reproduce $(@:reproduce-%=%) "$(DATA)" $(ARGS)
