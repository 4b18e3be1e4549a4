# shellcheck shell=bash
# System packages: installed on Debian and Ubuntu, named elsewhere. `a|b` means whichever the release has.

APP_PACKAGES=(
  build-essential pkg-config ca-certificates curl
  libwebkit2gtk-4.1-dev libayatana-appindicator3-dev librsvg2-dev libxdo-dev
)
PYTHON_PACKAGES=(python3 python3-venv)
TEST_PACKAGES=(
  git ripgrep faketime xvfb xauth xdotool xclip dbus dbus-x11 gnome-keyring libsecret-tools
  openssl tinyproxy-bin microsocks libnss-wrapper mariadb-server-core mariadb-client-core
  'webkit2gtk-driver|webkitgtk-webdriver' 'chromium-headless-shell|chromium-browser'
)
# The tests start these themselves, on loopback.
TEST_DAEMONS=(prometheus-alertmanager haproxy postgresql)

uses_apt() { has apt-get && has dpkg-query; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "sudo is missing. Run this as root, then try again:" "  $*"
  fi
}

is_installed() {
  local name
  for name in ${1//|/ }; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] && return
  done
  return 1
}

first_available() {
  local name
  for name in ${1//|/ }; do
    if [[ $(LC_ALL=C apt-cache policy "$name") == *Candidate:\ [0-9]* ]]; then
      echo "$name"
      return
    fi
  done
  fail "apt has no package ${1//|/ or }. Pegboard needs Debian 12, Ubuntu 22.04 or later."
}

apt_install() {
  local package missing=() names=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  step "Installing ${missing[*]}"
  # One unreachable third-party source fails the update, though the rest of it is usable.
  as_root apt-get update || echo "apt-get update failed; trying the package lists as they are." >&2
  for package in "${missing[@]}"; do
    names+=("$(first_available "$package")")
  done
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${names[@]}"
}

# Debian starts a daemon as it installs it, and at every boot. This does neither, and leaves an installed one alone.
apt_install_stopped() (
  local package=$1 policy=/usr/sbin/policy-rc.d
  ! is_installed "$package" || return 0

  if [[ ! -e $policy && ! -L $policy ]]; then
    trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
    as_root chmod +x "$policy"
  fi
  apt_install "$package"
  # The machine's own policy may have let it start.
  as_root invoke-rc.d "$package" stop
  as_root update-rc.d "$package" disable
)

ensure_app_packages() {
  if uses_apt; then
    apt_install "${APP_PACKAGES[@]}"
  elif [[ $(uname) == Darwin ]]; then
    xcode-select -p >/dev/null || fail "Install Apple's command line tools: xcode-select --install"
  elif [[ $(uname) != Linux ]]; then
    echo "Pegboard needs Tauri's system dependencies: https://v2.tauri.app/start/prerequisites/" >&2
  elif ! { has cc && has c++ && pkg-config --exists webkit2gtk-4.1 librsvg-2.0; }; then
    fail "Install C and C++ compilers, pkg-config, WebKitGTK 4.1, AppIndicator, librsvg and libxdo:" \
      "  Fedora: dnf install gcc-c++ webkit2gtk4.1-devel libappindicator-gtk3-devel librsvg2-devel libxdo-devel" \
      "  Arch:   pacman -S base-devel webkit2gtk-4.1 libayatana-appindicator librsvg xdotool"
  fi
}

ensure_test_packages() {
  if uses_apt; then
    apt_install "${TEST_PACKAGES[@]}"
    local daemon
    for daemon in "${TEST_DAEMONS[@]}"; do
      apt_install_stopped "$daemon"
    done
    return
  fi
  local program programs=(git rg chromium openssl initdb mariadb-install-db) missing=()
  [[ $(uname) != Linux ]] || programs+=(
    Xvfb xdotool xclip dbus-run-session WebKitWebDriver gnome-keyring-daemon secret-tool
    haproxy tinyproxy microsocks
  )
  for program in "${programs[@]}"; do
    has "$program" || missing+=("$program")
  done
  ((${#missing[@]} == 0)) || fail "The tests need these programs on PATH: ${missing[*]}" \
    "  On macOS, the databases come from: brew install mariadb postgresql@17 && brew link postgresql@17"
}
