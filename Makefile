PYTHON ?= python3
BIN := .venv/bin
MODELS := $(or $(EDGED_MODELS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/edged/models)

# edged has no use for llama.cpp's multimodal and common libraries, which are most of the build.
export CMAKE_ARGS ?= -DLLAVA_BUILD=OFF -DCMAKE_PROJECT_llama.cpp_INCLUDE=$(CURDIR)/tools/llama.cmake
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)
# The tests start hundreds of Python processes, and each would compile edged again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo deb release test test-quick test-host test-ros test-network test-board test-release \
	test-pythons lint docs model format lock clean

demo: .venv/edged  ## A whole repair on simulated devices, with the real model
	@tools/demo.sh

deb: .venv/ready model  ## The Debian packages for arm64 and amd64, in dist. It needs Debian 12
	tools/deb.sh arm64 "$(MODELS)"
	tools/deb.sh amd64 "$(MODELS)"

release:  ## The wheel, the packages and their checksums, from a clean copy of HEAD, in dist/release
	tools/release.sh

test:  ## Every suite that this machine can run. As root, it installs their system packages
	@PYTHON=$(PYTHON) tools/suites.sh

test-quick: .venv/ready  ## For everyday work: no model, and none of the slow tests
	$(BIN)/pytest -q -n 3 -m "not model and not slow" $(PYTEST_ARGS)

# Most tests wait on ptys and processes, so three share two cores well. The model needs both.
test-host: export PATH := $(PATH):$(CURDIR)/.tools/bin
test-host: .venv/ready model .tools/bin/llama-server .tools/bin/otel-tui  ## It also reports coverage
	$(BIN)/pytest -n 3 -m "not model" --cov --cov-report= $(PYTEST_ARGS)
	$(BIN)/pytest -m model --cov --cov-append --cov-report= $(PYTEST_ARGS)
	$(BIN)/coverage report

test-ros: .venv/ready  ## DDS runs in a network namespace that has only loopback
	unshare --map-root-user --net sh -c 'ip link set lo up && exec $(BIN)/pytest tests/ros $(PYTEST_ARGS)'

test-network: .venv/ready .board/managers/ready  ## Real network managers, in namespaces. It needs root
	EDGED_OWN_NETWORK=1 unshare --net --mount --uts --pid --fork --kill-child --mount-proc \
		$(BIN)/pytest tests/network $(PYTEST_ARGS)

test-board: .venv/ready .board/base/ready  ## The package on an emulated ARM64 board. It needs root
	tools/deb.sh arm64
	tools/board/image.sh .board/base .board/disk dist/edged_*_arm64.deb
	$(BIN)/pytest tests/board -m "not release" $(PYTEST_ARGS)

# What CI has no time for. It needs root.
test-release: deb .board/base/ready test-pythons  ## The packages on each distribution, and on the board
	tools/board/image.sh .board/base .board/disk dist/edged_*_arm64.deb
	$(BIN)/pytest tests/packages tests/board -m release $(PYTEST_ARGS)

test-pythons: .venv/llama  ## The quick tests on Python 3.12 and 3.13
	tools/other_python.sh 3.12
	tools/other_python.sh 3.13

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: .venv/llama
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

.board/roots/%:
	tools/board/root.sh $* $@

# Without llama-server, the tests of the remote model are skipped.
.tools/bin/llama-server:
	@command -v llama-server >/dev/null || ! command -v micromamba >/dev/null || \
		micromamba create --quiet --yes --prefix $(CURDIR)/.tools --channel conda-forge 'llama.cpp=*=cpu*'

# Without it, the test of traces against a real receiver is skipped.
.tools/bin/otel-tui: .tools/bin/llama-server
	@command -v otel-tui >/dev/null || ! command -v micromamba >/dev/null || \
		micromamba $$([ -d .tools/conda-meta ] && echo install || echo create) --quiet --yes \
		--prefix $(CURDIR)/.tools --channel conda-forge otel-tui

# The environment grows in three stages, so that the demo need not wait for the later ones.
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check -c requirements-dev.txt

.venv/edged: pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "edged needs Python 3.11 or later: try make PYTHON=python3.11")'
	@echo "==> Installing edged in .venv"
	@$(PYTHON) -m venv .venv
	@$(BIN)/python tools/requirements.py base | $(PIP_INSTALL) --no-compile hatchling editables -r /dev/stdin
	@$(PIP_INSTALL) --no-deps --no-build-isolation --editable .
	@touch $@

.venv/llama: .venv/edged
	@echo "==> Installing llama.cpp. The first time, it is compiled. pip keeps the result."
	@$(BIN)/python tools/requirements.py model | $(PIP_INSTALL) --no-warn-conflicts -r /dev/stdin
	@$(PIP_INSTALL) --no-deps llama-cpp-python
	@touch $@

.venv/ready: .venv/llama
	@echo "==> Installing the pinned development tools"
	@$(PIP_INSTALL) -r requirements-dev.txt
	@touch $@
