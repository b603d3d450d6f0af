PYTHON ?= python3
RAGTRUTH ?= data/downloads/ragtruth
STORES ?= data/experiments/ragtruth
PORT = 4200
export PATH := $(CURDIR)/.venv/bin:$(PATH)
VENV := .venv/installed

.PHONY: repro test test-all lint ui bench lock results ship-hallucination ship-jailbreak

repro: $(VENV)
	python -m pipeline.repro

test: lint
	pytest -n 2 --dist loadgroup -m "not slow"

test-all: lint
	pytest -n 2 --dist loadgroup

lint: $(VENV)
	ruff check
	ruff format --check
	mypy

ui: $(VENV)
	python -m pipeline.ui --port $(PORT)

# glibc's settings keep page faults out of the small timings, and freed blocks out of the peaks.
LIVE = MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=8000000000 python -m benchmarks.live
bench: $(VENV)
	$(LIVE) --prefill 128 --prefill 1024 $(addprefix --shape ,128x1x65 1024x1x65 8000x1x65 128x16x33 1024x16x33)
	$(LIVE) --llm HuggingFaceTB/SmolLM2-1.7B-Instruct $(addprefix --shape ,128x1x33 8000x1x17 128x16x17)
	MALLOC_MMAP_THRESHOLD_=65536 python -m benchmarks.live $(addprefix --memory ,128x1x65 8000x1x33 128x16x9)
	python -m benchmarks.score
	python -m benchmarks.unrelated
	python -m benchmarks.logs
	python -m benchmarks.serve
	python -m benchmarks.tune
	python -m benchmarks.extraction --folder $(RAGTRUTH)
	python -m benchmarks.precision --folder $(RAGTRUTH) distilgpt2 gpt2 pythia-160m smollm2-135m smollm2-360m olmo-2-1b
	@# STORES is a project with RAGTruth's graphs and labels, as `make table-ragtruth` leaves one.
	cd $(STORES) && PYTHONPATH=$(CURDIR) python -m benchmarks.training --dataset ragtruth
	python -m benchmarks.wide
	python -m benchmarks.repro

# `make table-NAME` runs experiments/NAME, keeps its cells there, and renews the pages that show them.
table-%: $(VENV)
	python -m pipeline.experiment $*
	python docs/results/render.py

results: $(VENV)
	python docs/results/render.py

# Copy a release into the package. `make table-hallucination` and `make table-guard` make them.
ship-hallucination: RELEASE = data/experiments/hallucination/data/releases/edits
ship-jailbreak: RELEASE = data/experiments/guard/data/releases/injections-detection
ship-hallucination ship-jailbreak: ship-%:
	install -D -m 644 -t lemon/pretrained/$* $(RELEASE)/monitor.* $(RELEASE)/README.md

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
	build/lock/bin/pip install --quiet $$(grep ^torch== requirements.lock) ".[pipeline,serve,ray,dev]"
	build/lock/bin/pip freeze --exclude lemon-monitor \
	  | sed -E '/^(nvidia-|cuda-|triton)/d; s/\+.*//' > requirements.lock
