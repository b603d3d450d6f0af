PYTHON ?= python3
RAGTRUTH ?= data/downloads/ragtruth
export PATH := $(CURDIR)/.venv/bin:$(PATH)
VENV := .venv/installed

.PHONY: repro test test-all lint ui bench results ship lock

repro: $(VENV)
	dvc repro

test: lint
	pytest -n 2 --dist loadgroup -m "not slow"

test-all: lint
	pytest -n 2 --dist loadgroup

lint: $(VENV)
	ruff check
	ruff format --check
	mypy

ui: $(VENV)
	python -m pipeline.ui

bench: $(VENV)
	python -m benchmarks.live
	python -m benchmarks.growth
	python -m benchmarks.extraction --folder $(RAGTRUTH)

# Copy the last run's cells and tables into the docs.
results:
	for report in data/reports/*; do \
	  install -m 644 $$report/cells.csv docs/results/$${report##*/}.csv; \
	  install -m 644 $$report/table.md docs/results/$${report##*/}.md; \
	done

# Copy the released RAGTruth monitor into the package. docs/results.md has the run that makes it.
ship:
	install -D -m 644 -t lemon/monitors/hallucination data/releases/ragtruth/*

$(VENV): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile -r requirements.lock
	.venv/bin/pip install --quiet --no-deps --no-build-isolation --editable .
	@# On every core, unlike pip. Some packages hold files for other Pythons, which do not compile.
	.venv/bin/python -m compileall -qq -j 0 -x "/tests?/" .venv/lib || true
	touch $@

# torch's CUDA libraries differ by platform, so they are left to its pin.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet $$(grep ^torch== requirements.lock) ".[pipeline,ray,dev]"
	build/lock/bin/pip freeze --exclude lemon-monitor \
	  | sed -E '/^(nvidia-|cuda-|triton)/d; s/\+.*//' > requirements.lock
