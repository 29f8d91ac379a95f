#!/usr/bin/env bash
# Cross-builds the pinned llama-cpp-python for a Cortex-A72, as in a Raspberry Pi 4, into a folder.
set -euo pipefail
export CMAKE_ARGS="-DLLAVA_BUILD=OFF -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
  -DGGML_NATIVE=OFF -DGGML_CPU_ARM_ARCH=armv8-a -DLLAMA_OPENSSL=OFF"
export _PYTHON_HOST_PLATFORM=linux-aarch64
# No cache, or this wheel could be taken for the host's own.
.venv/bin/pip wheel --quiet --no-deps --no-cache-dir -c requirements-dev.txt -w "$1" llama-cpp-python
