# shellcheck shell=bash
# Sourced by every script: the folders, and the set-up and build steps.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/pegboard
VENV=$CACHE/venv

# Cargo runs from the root, so a relative folder has to be pinned to the caller's.
CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}
[[ $CARGO_TARGET_DIR == /* || $CARGO_TARGET_DIR == [A-Za-z]:* ]] || CARGO_TARGET_DIR=$PWD/$CARGO_TARGET_DIR
export CARGO_TARGET_DIR
[[ -z ${PEGBOARD_BIN_DIR:-} || $PEGBOARD_BIN_DIR == /* ]] || PEGBOARD_BIN_DIR=$PWD/$PEGBOARD_BIN_DIR

# A build that copied its environment into a program would hold this, which tests/portable/builders_traces.py looks for.
export PEGBOARD_BUILD_MARKER=only-the-builder-knows-this

step() { printf '\n==> %s\n' "$*" >&2; }

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# shellcheck source=scripts/lib/packages.sh
source "$ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/toolchains.sh
source "$ROOT/scripts/lib/toolchains.sh"

set_up_app() {
  ensure_app_packages
  ensure_rust
  ensure_node
  ensure_node_modules ui
}

set_up_tests() {
  set_up_app
  ensure_test_packages
  ensure_node_modules tests
  ensure_venv
  ensure_python_with "$CACHE/reference" "$REFERENCE_PYTHON" pyyaml==6.0.5
}

# Cargo embeds ui/dist, so rewriting it for nothing would cost a relink.
build_ui() (
  cd "$ROOT/ui"
  if [[ -f dist/index.html ]] &&
    [[ -z $(find src index.html package-lock.json vite.config.ts -newer dist/index.html) ]]; then
    return
  fi
  step "Building the UI"
  npm run build
)

# A panic's message holds its source file's path, which for a dependency is in the builder's home folder.
without_builders_home() {
  local folder=${CARGO_HOME:-$HOME/.cargo}
  if has cygpath; then folder=$(cygpath --windows "$folder"); fi
  echo "target.'cfg(all())'.rustflags=['--remap-path-prefix=$folder=cargo']"
}

# build debug|release: also sets PEGBOARD_BIN_DIR to the folder of the binaries.
build() {
  build_ui
  step "Building Pegboard ($1). The first build is long."
  if [[ $1 == release ]]; then
    (cd "$ROOT" && cargo build --workspace --release --locked --config "$(without_builders_home)")
  else
    (cd "$ROOT" && cargo build --workspace --locked)
  fi
  export PEGBOARD_BIN_DIR=$CARGO_TARGET_DIR/$1
}

# build_unless_given debug|release: for the commands that can try binaries from elsewhere.
build_unless_given() {
  [[ -n ${PEGBOARD_BIN_DIR:-} ]] || build "$1"
}
