#!/usr/bin/env bash
# Runs the host tests on another Python, in an environment with no llama.cpp.
# usage: other_python.sh VERSION
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1 environment=.tools/python$1

if [ ! "$environment/ready" -nt requirements-dev.txt ]; then
  rm -rf "$environment"
  if "python$version" -c '' 2>/dev/null; then
    "python$version" -m venv "$environment"
  else
    micromamba create --quiet --yes --prefix "$PWD/$environment" --channel conda-forge "python=$version" pip
  fi
  grep -v '^llama-cpp-python==' requirements-dev.txt | "$environment/bin/pip" install --quiet -r /dev/stdin
  "$environment/bin/pip" install --quiet --no-deps --no-build-isolation --editable .
  touch "$environment/ready"
fi
PATH=$PWD/$environment/bin:$PATH:/usr/sbin exec pytest -q -n 3 -m "not model and not slow" ${PYTEST_ARGS:-}
