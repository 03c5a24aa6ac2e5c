# make book | test | lab | data | bench | clean. On Linux, add TORCH=cpu to skip PyTorch's 3 GB CUDA build.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: book test lint unit notebooks exercises no-drift _build/course lab data test-real-text bench bench-peers clean

book: $(READY)
	$(BIN)/jupyter-book build . --all --warningiserror --keep-going
	@for page in index.md chapters/*.ipynb chapters/*.md; do \
		test -s "_build/html/$${page%.*}.html" || { echo "$$page was not built"; exit 1; }; \
	done

test: lint no-drift unit notebooks

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

unit: $(READY)
	$(BIN)/pytest

notebooks: $(READY)
	$(BIN)/pytest --nbval-lax --nbval-current-env -W default --durations=5 chapters

# The learners' notebooks are what nbgrader makes of the solutions.
COURSE := _build/course
$(COURSE): $(READY)
	rm -rf $@ && mkdir -p $@/source/all
	cp exercises/solutions/*.ipynb $@/source/all && cp exercises/nbgrader_config.py $@
	cd $@ && nbgrader generate_assignment all --no-db --quiet

exercises: $(COURSE)
	cp $(COURSE)/release/all/*.ipynb exercises

no-drift: $(COURSE)
	@diff -q $(COURSE)/release/all exercises -x solutions -x '*.md' -x '*.py' -x '*.toml' -x '.*' \
		|| { echo "Edit exercises/solutions, not exercises, and run: make exercises"; exit 1; }

lab: $(READY)
	$(BIN)/jupyter lab

data: $(READY)
	$(BIN)/python -m unrolled.tagging

test-real-text: $(READY)
	$(BIN)/pytest --nbval-lax --nbval-current-env -W default labs

# Also: intervals, defaults, memory, competitions, and tagging (which needs `make data`).
BENCH ?= layers end_to_end entry_points
bench: $(READY)
	$(BIN)/pip install -q -c constraints.txt -e ".[bench]"
	for name in $(BENCH); do $(BIN)/python benchmarks/$$name.py || exit 1; done

# The peers need an older pandas than the book, and so an environment of their own.
bench-peers:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -e . -r benchmarks/peers.txt
	.venv-peers/bin/python benchmarks/peers.py

clean:
	rm -rf _build

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed: run make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
ifeq ($(TORCH),cpu)
	$(BIN)/pip install --no-deps -c constraints.txt --index-url https://download.pytorch.org/whl/cpu torch
endif
	$(BIN)/pip install -c constraints.txt -e ".[book,dev]"
	touch $@
