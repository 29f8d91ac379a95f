PYTHON ?= python3
BIN := .venv/bin
MODELS := $(or $(EDGED_MODELS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/edged/models)

# edged has no use for llama.cpp's multimodal library, which is a third of the build.
export CMAKE_ARGS ?= -DLLAVA_BUILD=OFF
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)
# The tests start hundreds of Python processes, and each would compile edged again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-host test-ros test-network test-board test-board-model lint docs model format lock clean

demo: .venv/ready  ## A whole repair on simulated devices, with the real model
	@$(BIN)/edged demo

test:  ## Every suite that this machine can run. As root, it installs their system packages
	@PYTHON=$(PYTHON) tools/suites.sh

test-quick: .venv/ready  ## For everyday work: no model, and none of the slow tests
	$(BIN)/pytest -q -n 3 -m "not model and not slow" $(PYTEST_ARGS)

# Most tests wait on ptys and processes, so three share two cores well. The model needs both.
test-host: export PATH := $(PATH):$(CURDIR)/.tools/bin
test-host: model .tools/bin/llama-server  ## It also reports coverage
	$(BIN)/pytest -n 3 -m "not model" --cov --cov-report= $(PYTEST_ARGS)
	$(BIN)/pytest -m model --cov --cov-append --cov-report= $(PYTEST_ARGS)
	$(BIN)/coverage report

test-ros: .venv/ready  ## DDS runs in a network namespace that has only loopback
	unshare --map-root-user --net sh -c 'ip link set lo up && exec $(BIN)/pytest tests/ros $(PYTEST_ARGS)'

test-network: .venv/ready .board/managers/ready  ## Real network managers, in namespaces. It needs root
	EDGED_OWN_NETWORK=1 unshare --net --mount --uts --pid --fork --kill-child --mount-proc \
		$(BIN)/pytest tests/network $(PYTEST_ARGS)

test-board: .venv/ready .board/base/ready  ## The unit on an emulated ARM64 board. It needs root
	tools/board/image.sh .board/base .board/disk
	$(BIN)/pytest tests/board -m "not model" $(PYTEST_ARGS)

test-board-model: model .board/base/ready .board/llama/ready  ## One real decision there
	tools/board/image.sh .board/base .board/disk "$(MODELS)" .board/llama/*.whl
	$(BIN)/pytest tests/board -m model $(PYTEST_ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: .venv/ready
	@$(BIN)/edged model pull

docs: .venv/ready  ## The manual as a searchable site, in dist/site
	$(BIN)/python tools/reference.py
	$(BIN)/mkdocs build --strict

format: .venv/ready
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

lock: .venv/ready  ## Pin the development dependencies again
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group dev -o requirements-dev.txt

clean:
	rm -rf .venv .board .tools dist

.board/base/ready: tools/board/base.sh
	tools/board/base.sh .board/base

.board/managers/ready: tools/board/managers.sh
	tools/board/managers.sh .board/managers

.board/llama/ready: tools/board/llama.sh | .venv/ready
	tools/board/llama.sh .board/llama
	@touch $@

# Without llama-server, the tests of the remote model are skipped.
.tools/bin/llama-server:
	@command -v llama-server >/dev/null || ! command -v micromamba >/dev/null || \
		micromamba create --quiet --yes --prefix $(CURDIR)/.tools --channel conda-forge 'llama.cpp=*=cpu*'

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
