# shellcheck shell=bash
# Rust, Node and Python, and the libraries installed with them.

RUST_VERSION=1.95.0
NODE_MINIMUM=20.19
NODE_DOWNLOADS=https://nodejs.org/dist/latest-v22.x
PYTHON_MINIMUM=3.11
# The version that scripts run on, which the tests and benchmarks compare them with.
REFERENCE_PYTHON=3.14

# is_at_least MINIMUM PROGRAM
is_at_least() {
  [[ $("$2" --version 2>/dev/null) =~ [0-9]+(\.[0-9]+)+ ]] &&
    printf '%s\n' "$1" "${BASH_REMATCH[0]}" | sort --version-sort --check=quiet
}

download() { curl --proto '=https' --fail --silent --show-error --location "$1"; }

ensure_rust() {
  is_at_least "$RUST_VERSION" rustc && return
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  is_at_least "$RUST_VERSION" rustc && return

  if ! has rustup; then
    uses_apt || fail "Install Rust $RUST_VERSION or later: https://rustup.rs"
    step "Installing rustup"
    download https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
  fi
  # For this process alone: the user's default toolchain stays as it is.
  export RUSTUP_TOOLCHAIN=$RUST_VERSION
  if [[ $(rustup toolchain list) != *"$RUST_VERSION"* ]]; then
    step "Installing Rust $RUST_VERSION"
    rustup toolchain install "$RUST_VERSION" --profile minimal
  fi
}

ensure_rust_linters() {
  has rustup || return 0
  { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 || rustup component add rustfmt clippy
}

ensure_node() {
  is_at_least "$NODE_MINIMUM" node && has npm && return
  PATH=$CACHE/node/bin:$PATH
  hash -r
  is_at_least "$NODE_MINIMUM" node && has npm && return
  uses_apt || fail "Install Node.js $NODE_MINIMUM or later, with npm: https://nodejs.org"
  install_node
  hash -r
}

ensure_node_22() {
  is_at_least 22 node && return
  PATH=$CACHE/node22/bin:$CACHE/node/bin:$PATH
  hash -r
  is_at_least 22 node && return
  if has micromamba; then
    micromamba create --yes --quiet --prefix "$CACHE/node22" --channel conda-forge nodejs=22
  else
    uses_apt || fail "Install Node.js 22 or later, with npm: https://nodejs.org"
    install_node
  fi
  hash -r
}

# Debian 12 and Ubuntu 24.04 ship Node 18, so the official build goes into our cache folder.
install_node() (
  case $(uname -m) in
    x86_64) platform=linux-x64 ;;
    aarch64) platform=linux-arm64 ;;
    *) fail "Install Node.js $NODE_MINIMUM or later, with npm: https://nodejs.org" ;;
  esac
  step "Installing Node.js into $CACHE/node"
  mkdir -p "$CACHE"
  staging=$(mktemp -d "$CACHE/node.XXXXXX")
  trap 'rm -rf "$staging"' EXIT
  cd "$staging"
  checksum=$(download "$NODE_DOWNLOADS/SHASUMS256.txt" | grep -- "-$platform.tar.gz$")
  archive=${checksum##* }
  download "$NODE_DOWNLOADS/$archive" >"$archive"
  sha256sum --check --quiet <<<"$checksum"
  tar -xzf "$archive"
  rm -rf "$CACHE/node"
  mv "${archive%.tar.gz}" "$CACHE/node"
)

# ensure_node_modules FOLDER
ensure_node_modules() (
  cd "$ROOT/$1"
  cmp -s package-lock.json node_modules/.installed-lock.json && return
  step "Installing the Node packages of $1/"
  npm ci
  cp package-lock.json node_modules/.installed-lock.json
)

ensure_venv() {
  local requirements=$ROOT/tests/requirements.txt python=${PYTHON:-python3}
  cmp -s "$requirements" "$VENV/requirements.txt" && is_at_least "$PYTHON_MINIMUM" "$VENV/bin/python" && return

  if uses_apt && ! "$python" -c 'import ensurepip' 2>/dev/null; then
    apt_install "${PYTHON_PACKAGES[@]}"
  fi
  is_at_least "$PYTHON_MINIMUM" "$python" ||
    fail "The tests need Python $PYTHON_MINIMUM or later. Install it, and name it in PYTHON if it is not python3."
  step "Installing the Python packages of tests/ into $VENV"
  "$python" -m venv --clear "$VENV"
  "$VENV/bin/pip" install --quiet --requirement "$requirements"
  cp "$requirements" "$VENV/requirements.txt"
}

# ensure_python_with FOLDER VERSION REQUIREMENT...: an environment of its own, on that version of CPython.
ensure_python_with() {
  local folder=$1 python=$2 requirement=${*:3}
  [[ -f $folder/requirement && $(<"$folder/requirement") == "$requirement" ]] && return
  step "Installing $requirement on Python $python into $folder"
  # Without micromamba, uv finds that Python or downloads it.
  if has micromamba; then
    python=$CACHE/python$2/bin/python
    [[ -x $python ]] ||
      micromamba create --yes --quiet --prefix "$CACHE/python$2" --override-channels --channel conda-forge "python=$2"
  fi
  "$VENV/bin/uv" venv --quiet --clear --python "$python" "$folder"
  "$VENV/bin/uv" pip install --quiet --compile-bytecode --python "$folder" "${@:3}"
  echo "$requirement" >"$folder/requirement"
}

# OneTool with the libraries of all its packs, and drivers for PostgreSQL and MariaDB.
ensure_full_onetool() {
  [[ -n ${ONETOOL_VENV:-} ]] || ensure_python_with "$CACHE/peers/full-onetool" 3.12 \
    'onetool-mcp[all]==2.2.2' 'psycopg[binary]==3.3.11' pymysql==1.2.4
}
