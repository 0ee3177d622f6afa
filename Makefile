PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# uv takes a tenth of pip's time, so it is used where it is installed.
ifneq ($(shell command -v uv),)
CREATE := $(PYTHON) -m venv --without-pip $(VENV)
INSTALL := uv pip install -q --python $(BIN)/python pip
else
CREATE := $(PYTHON) -m venv $(VENV)
INSTALL := $(BIN)/pip install -q
endif

# The tests start Python hundreds of times, and each would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo venv test test-slow tools lint docs snapshot bench fuzz

demo: $(VENV)/.installed
	$(BIN)/envlint demo

venv: $(VENV)/.installed-dev

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal

# The tests that drive real tools, or sweep many runs.
test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal -m slow

# Install those tools now, and not when a test first needs each.
tools: $(VENV)/.installed-dev
	$(BIN)/python -m tests.tools

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Write the generated pages of docs/reference/ again.
docs: $(VENV)/.installed-dev
	$(BIN)/python -m tests.reference

# Write tests/snapshot.txt again. Read its diff before committing it.
snapshot: $(VENV)/.installed-dev
	$(BIN)/python -m tests.snapshot

bench: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmark.training
	$(BIN)/python -m tests.benchmark
	$(BIN)/python -m tests.benchmark.probes

FUZZ_SECONDS ?= 60
fuzz: $(VENV)/.installed-dev
	$(BIN)/pip install -q atheris
	mkdir -p .tools
	for target in run producer policy mapping accepted query expression reply words; do \
		$(BIN)/python -m tests.fuzz $$target $(FUZZ_SECONDS) || exit; \
	done

$(VENV)/.installed: pyproject.toml
	$(CREATE)
	$(INSTALL) -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml
	$(CREATE)
	$(INSTALL) -e ".[dev]"
	touch $@ $(VENV)/.installed
