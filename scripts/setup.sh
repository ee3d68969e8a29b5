# Sourced by scripts/run and scripts/test. It prints to standard error only, and starts no process once set up.

venv=${RAMMENDO_VENV:-$root/.venv}

say() { printf 'rammendo setup: %s\n' "$*" >&2; }
die() { say "$@"; exit 2; }

# Installers print pages. That goes to a log, and only its end is shown, if the command fails.
quietly() {
  if [ -z "${setup_log:-}" ]; then
    setup_log=$(mktemp "${TMPDIR:-/tmp}/rammendo-setup.XXXXXX") || setup_log=/dev/null
    say "the installers' output goes to $setup_log"
  fi
  printf '$ %s\n' "$*" >>"$setup_log"
  "$@" >>"$setup_log" 2>&1 </dev/null && return
  tail -n 8 "$setup_log" >&2
  return 1
}

find_python() {
  local candidate
  for candidate in python3 python3.14 python3.13 python3.12 python3.11; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

# Installs Debian packages, asking first where that needs sudo.
apt_install() {
  command -v apt-get >/dev/null || return 1
  local sudo="" answer
  if [ "$(id -u)" != 0 ]; then
    if [ ! -t 0 ] || ! command -v sudo >/dev/null; then
      say "as root, run: apt-get install $*"
      return 1
    fi
    read -r -p "rammendo setup: run 'sudo apt-get install $*'? [y/N] " answer
    case $answer in [yY]*) sudo=sudo ;; *) return 1 ;; esac
  fi
  say "installing $* with apt-get"
  quietly $sudo apt-get update -qq || say "apt-get update failed; trying the package lists at hand"
  quietly $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

make_venv() {
  local python
  if command -v uv >/dev/null; then
    quietly uv venv --quiet --clear --seed --python '>=3.11' "$venv" && return
  fi
  python=$(find_python) || { apt_install python3 python3-venv && python=$(find_python); } ||
    die "Python 3.11 or newer is needed, and none is on PATH."
  quietly "$python" -m venv --clear "$venv" ||
    { apt_install python3-venv && quietly "$python" -m venv --clear "$venv"; } ||
    die "could not make a virtual environment in $venv."
}

pip_install() {
  if command -v uv >/dev/null; then
    quietly uv pip install --compile-bytecode --python "$venv/bin/python" "$@"
  else
    quietly "$venv/bin/python" -m pip install --disable-pip-version-check "$@"
  fi
}

# Where PYTHONDONTWRITEBYTECODE is set, every command would otherwise compile its modules again.
compile_sources() { "$venv/bin/python" -m compileall -q "$root/rammendo" >&2; }

# The stamp holds the checkout's path, because a virtual environment does not survive a move.
is_installed() {
  local stamp=$venv/.$1.done made_for
  [ -x "$venv/bin/python" ] && [ -f "$stamp" ] && read -r made_for <"$stamp" && [ "$made_for" = "$root" ] &&
    [ ! "$root/$1" -nt "$stamp" ] && [ ! "$root/pyproject.toml" -nt "$stamp" ]
}

ensure_packages() {
  # The development lock holds the other one's packages too.
  { is_installed "$1" || is_installed requirements-dev.lock; } && return
  (
    if command -v flock >/dev/null; then
      exec 9<"$root/pyproject.toml"
      flock 9
    fi
    is_installed "$1" && exit
    say "installing the packages of $1 into $venv"
    { [ -x "$venv/bin/pip" ] && "$venv/bin/pip" --version >/dev/null 2>&1; } || make_venv
    { pip_install --require-hashes -r "$root/$1" && pip_install --no-deps -e "$root"; } ||
      die "the packages could not be installed; the end of the log is above."
    compile_sources
    echo "$root" >"$venv/.$1.done"
  ) >&2 || exit 2
}

remember_browser() { "$venv/bin/python" -P -m rammendo.browser.locate >"$venv/.browser" 2>/dev/null </dev/null; }

# A missing browser is not fatal here: commands that need one say so themselves.
ensure_browser() {
  local known
  [ -n "${RAMMENDO_BROWSER:-}" ] && return
  [ -f "$venv/.browser" ] && read -r known <"$venv/.browser" && [ -x "$known" ] && return
  remember_browser && return
  say "no Chromium or Chrome was found"
  apt_install chromium-headless-shell fonts-liberation && remember_browser && return
  say "downloading Playwright's Chromium"
  quietly "$venv/bin/python" -m playwright install --only-shell chromium && remember_browser && return
  say "no browser could be installed. Install Chromium or Chrome, or set RAMMENDO_BROWSER."
}
