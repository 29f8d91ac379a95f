#!/usr/bin/env bash
# What `make test` does: install the system packages that the suites need, where it may, say at once
# which suites this machine cannot run and why, and run the others. In CI, none may be left out.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
PATH=$PATH:/usr/sbin:/sbin

has() { command -v "$1" >/dev/null; }
is_root() { [ "$(id -u)" = 0 ]; }
is_bookworm() { grep -qx VERSION_CODENAME=bookworm /etc/os-release 2>/dev/null; }
is_311() { "$python" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))'; }
missing() {
  for package; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
  done
}

read -rd '' -a board <tools/board/packages || true
wanted=()
has c++ || wanted+=(g++)
has ip || wanted+=(iproute2)
has chromium || wanted+=(chromium)
has ssh-keygen || wanted+=(openssh-client)
has pdftotext || wanted+=(poppler-utils)
has monit || wanted+=(monit)
has mosquitto || wanted+=(mosquitto)
"$python" -c 'import ensurepip' 2>/dev/null || wanted+=(python3-venv)
[ -e "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] || wanted+=(python3-dev)
if is_root && is_bookworm; then mapfile -t -O "${#wanted[@]}" wanted < <(missing "${board[@]}"); fi

if ((${#wanted[@]})) && is_root && has apt-get; then
  echo "==> Installing ${wanted[*]}"
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -qq && apt-get install -y -qq --no-install-recommends "${wanted[@]}" >/dev/null ||
    echo "==> apt-get could not install them"
fi
if [ ! -e .venv/ready ] && ! { has c++ && "$python" -c 'import ensurepip'; }; then
  echo "No test can run without a C++ compiler and Python's venv: sudo apt-get install g++ python3-venv" >&2
  exit 1
fi

suites=(lint test-host) left_out=()
has monit || left_out+=("the comparison with monit: install monit")
has mosquitto || left_out+=("the MQTT tests: install mosquitto")
has ssh-keygen || left_out+=("the tests of signed commands: install openssh-client")
has chromium || left_out+=("the tests of the console: install chromium")
has pdftotext || left_out+=("the test of a PDF datasheet: install poppler-utils")
has otel-tui || has micromamba || [ -x .tools/bin/otel-tui ] ||
  left_out+=("the test against an OTLP receiver: install otel-tui, or micromamba")
has llama-server || has micromamba || [ -x .tools/bin/llama-server ] ||
  left_out+=("the tests against llama-server: install it, or micromamba")
is_root || left_out+=("the tests of a full disk and of a second user: they need root")

if ! is_311; then
  left_out+=("test-ros: the build of ROS 2 that it uses needs Python 3.11")
elif ! unshare --map-root-user --net ip link set lo up 2>/dev/null; then
  left_out+=("test-ros: it needs iproute2, and leave to make a network namespace with unshare")
else
  suites+=(test-ros)
fi

if ! is_root || ! is_bookworm || ! has mmdebstrap; then
  left_out+=("test-network: it unpacks its network managers with mmdebstrap, as root, on Debian 12")
elif ! unshare --net --mount --pid --fork --mount-proc ip link set lo up 2>/dev/null; then
  left_out+=("test-network: it needs iproute2, and leave to make namespaces with unshare")
else
  suites+=(test-network)
fi

if ! is_root || ! is_bookworm || ! is_311; then
  left_out+=("test-board: its ARM64 guest is built as root, on Debian 12, with Python 3.11")
elif absent=$(missing "${board[@]}" | xargs) && [ -n "$absent" ]; then
  left_out+=("test-board: it needs $absent")
else
  suites+=(test-board)
fi

tell() { for one in "${left_out[@]}"; do echo "==> Leaving out $one"; done; }
tell
if ((${#left_out[@]})) && [ -n "${CI:-}" ]; then
  echo "In CI, nothing may be left out." >&2
  exit 1
fi
echo "==> Running ${suites[*]}"
make --no-print-directory "${suites[@]}"
tell
