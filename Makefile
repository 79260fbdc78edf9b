# Needs only Python 3.11+ and make. uv is fetched into .tools if it is not on the PATH.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)

unexport PYTHONDONTWRITEBYTECODE  # every command would compile the package again

.PHONY: demo test lint bench install

demo: $(UV)
	$(UV) run --locked --no-dev edgar-assets demo
	@echo "  (first, to put edgar-assets on your PATH: source .venv/bin/activate)"

test: $(UV)
	$(UV) run --locked pytest -n 4 --dist loadfile --no-loadscope-reorder -ra

lint: $(UV)
	$(UV) run --locked ruff check .
	$(UV) run --locked ruff format --check .
	$(UV) run --locked mypy
	$(UV) run --locked lint-imports

# make bench FILINGS=folder [ONLY="reading search"] [OPTIONS=--quick]
bench: $(UV)
	$(if $(FILINGS),,$(error Name a folder of filings: make bench FILINGS=folder))
	$(UV) run --locked python -m benchmarks "$(FILINGS)" $(ONLY) $(OPTIONS)

install: $(UV)
	$(UV) sync --locked

.tools/uv/bin/uv:
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv
