#!/usr/bin/env bash
# Runs the host tests that are quick on another Python.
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
  # It is loaded with ctypes, so one build serves every Python.
  cp -r .venv/lib/python*/site-packages/llama_cpp* "$environment/lib/python$version/site-packages/"
  touch "$environment/ready"
fi
PATH=$PWD/$environment/bin:$PATH:/usr/sbin exec pytest -q -n 3 -m "not model and not slow" ${PYTEST_ARGS:-}
