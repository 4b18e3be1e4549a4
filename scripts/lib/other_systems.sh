# shellcheck shell=bash
# Rust's standard library for another system than this one.

# ensure_standard_library TARGET check|build: afterwards cargo finds it. One made with `check` cannot be linked.
ensure_standard_library() {
  local target=$1 depth=$2 name=${1//-/_} sysroot
  sysroot=$CACHE/sysroot-$(rust_version)
  local libraries=$sysroot/lib/rustlib/$target/lib
  if [[ -d $libraries ]] || ! rustup target add "$target" 2>/dev/null; then
    [[ -d $libraries ]] || build_standard_library "$target" "$depth" "$libraries"
    export "CARGO_TARGET_${name^^}_RUSTFLAGS=--sysroot=$sysroot"
  fi
}

rust_version() { rustc --version | cut -d ' ' -f 2; }

# Where rustup cannot fetch it, it is built from conda-forge's copy of the source.
build_standard_library() (
  target=$1 depth=$2 libraries=$3
  has micromamba || fail "Run \`rustup target add $target\`, or install micromamba."
  step "Building the standard library for $target"
  package=$CACHE/rust-src-$(rust_version)
  [[ -d $package ]] || micromamba create --yes --quiet --no-deps --prefix "$package" \
    --override-channels --channel conda-forge "rust-src=$(rust_version)"
  sources=$package/lib/rustlib/src/rust/library
  staging=$(mktemp -d)
  trap 'rm -rf "$staging"' EXIT
  cd "$staging"
  cargo init --quiet --lib --vcs none --name empty
  export CARGO_TARGET_DIR=$staging/target RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$sources
  cargo "$depth" --release -Zbuild-std=std,panic_unwind,test --target "$target"
  made=target/$target/release/deps
  if [[ $target == *-windows-gnu ]]; then
    # Each program starts and ends with these two, which cargo does not build.
    for part in rsbegin rsend; do
      rustc --target "$target" --emit obj --out-dir "$made" "$sources/rtstartup/$part.rs"
    done
  fi
  rm "$made"/*empty-* "$made"/*.d
  mkdir -p "$(dirname "$libraries")"
  mv "$made" "$libraries"
)
