#!/usr/bin/env bash
# What `make demo` does. The first time, the part that needs no model runs while llama.cpp compiles.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ ! .venv/llama -nt .venv/edged ]; then
  setsid nice make --no-print-directory model >.venv/model.log 2>&1 &
  building=$!
  trap 'kill -- -$building 2>/dev/null' EXIT
  echo "==> llama.cpp is compiling, which takes a few minutes. Meanwhile, here is edged with no model."
  .venv/bin/edged demo --no-model | sed '/^Try next:/,$d'
  echo "==> The same fault follows with the model, when that is ready. Its log is .venv/model.log."
  wait $building || { trap - EXIT && tail -n 30 .venv/model.log >&2 && exit 1; }
  trap - EXIT
fi
exec .venv/bin/edged demo
