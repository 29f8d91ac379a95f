PYTHON ?= python3
BIN := .venv/bin

# edged has no use for llama.cpp's multimodal library, which is a third of the build.
export CMAKE_ARGS ?= -DLLAVA_BUILD=OFF
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: demo test lint model format lock clean

demo: .venv/ready  ## A whole repair on simulated devices, with the real model
	@$(BIN)/edged demo

test: lint model  ## Everything that CI runs
	$(BIN)/pytest $(PYTEST_ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: .venv/ready
	@$(BIN)/edged model pull

format: .venv/ready
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

lock: .venv/ready  ## Pin the development dependencies again
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --group dev -o requirements-dev.txt

clean:
	rm -rf .venv dist

.venv/ready: pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "edged needs Python 3.11 or later: try make PYTHON=python3.11")'
	@echo "==> Making a Python environment in .venv"
	@$(PYTHON) -m venv .venv
	@echo "==> Installing llama.cpp. The first time, it is compiled: about 6 minutes on two cores,"
	@echo "    longer on a small board. pip keeps the result."
	@$(BIN)/pip install --no-deps -c requirements-dev.txt llama-cpp-python
	@echo "==> Installing edged and the pinned development tools"
	@$(BIN)/pip install --quiet -r requirements-dev.txt
	@$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@
