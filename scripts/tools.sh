# shellcheck shell=bash
# Finds or installs the tools that ./dev uses. One of the right version on PATH is used as it is; the rest go into .tools/.
# Written for the Bash 3.2 of macOS too.

TRUNK_VERSION=0.22.1
BINARYEN_VERSION=132
WASM_SPLIT_VERSION=0.2.4

TOOLS=$PWD/.tools
export PATH=$TOOLS/bin:$PATH
export PLAYWRIGHT_BROWSERS_PATH=$TOOLS/browsers
export TRUNK_SKIP_VERSION_CHECK=true
# Trunk reads NO_COLOR as one of its own options, and refuses the usual value of 1.
[ -z "${NO_COLOR:-}" ] || export NO_COLOR=true

run() {
  echo "==> $*" >&2
  "$@"
}

fail() {
  echo "dev: $*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

version_of() {
  "$1" --version 2>/dev/null | grep -Eo '[0-9]+(\.[0-9]+)*' | head -n 1
}

# is_at_least TOOL VERSION
is_at_least() {
  has "$1" && printf '%s\n' "$2" "$(version_of "$1")" | sort -c -t . -k 1,1n -k 2,2n -k 3,3n 2>/dev/null
}

link_tool() {
  mkdir -p "$TOOLS/bin"
  ln -sf "$1" "$TOOLS/bin/"
  hash -r
}

# install_from_cargo CRATE VERSION [cargo options]
install_from_cargo() {
  run cargo install --locked --force --root "$TOOLS" "$1@$2" "${@:3}" && hash -r
}

# unless_current STAMP INPUT COMMAND...: runs the command unless it has succeeded for this content of INPUT.
unless_current() {
  cmp -s "$1" "$2" || { "${@:3}" && cp "$2" "$1"; }
}

need_rust() {
  local version
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  is_at_least cargo "$version" || fail "Rust $version or newer is needed: see https://rustup.rs"
}

need_node() {
  { is_at_least node 26 && has npm; } || fail "Node.js 26 or newer is needed, with npm: see https://nodejs.org"
}

# need_rust_component COMPONENT CARGO_COMMAND
need_rust_component() {
  need_rust
  cargo "$2" --version >/dev/null 2>&1 || run rustup component add "$1" || fail "could not install Rust's $1 component"
}

need_wasm_target() {
  local target=wasm32-unknown-unknown
  [ -d "$(rustc --print target-libdir --target $target)" ] || run rustup target add $target ||
    fail "could not install Rust's $target target"
}

# The program and the crate share a private format, so their versions must be equal.
need_wasm_bindgen() {
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  [ "$(version_of wasm-bindgen)" = "$version" ] || install_from_cargo wasm-bindgen-cli "$version" --bin wasm-bindgen ||
    fail "could not install wasm-bindgen $version; put it on PATH"
}

need_trunk() {
  need_rust
  need_node
  need_wasm_target
  need_wasm_bindgen
  # Unoptimised, Trunk compiles in a fraction of the time, and it only starts other programs.
  is_at_least trunk $TRUNK_VERSION || install_from_cargo trunk $TRUNK_VERSION --debug ||
    fail "could not install Trunk $TRUNK_VERSION; put it on PATH"
}

need_wasm_opt() {
  is_at_least wasm-opt $BINARYEN_VERSION || {
    run npm install --no-audit --no-fund --prefix "$TOOLS/npm" binaryen@$BINARYEN_VERSION &&
      link_tool "$TOOLS/npm/node_modules/.bin/wasm-opt"
  } || fail "could not install wasm-opt (Binaryen $BINARYEN_VERSION or newer); put it on PATH"
}

# It prints no version, so Cargo's record decides. scripts/split.js reads the loader that this version writes.
need_wasm_split() {
  grep -qs "^\"wasm_split_cli_support $WASM_SPLIT_VERSION " "$TOOLS/.crates.toml" ||
    install_from_cargo wasm_split_cli_support $WASM_SPLIT_VERSION --debug --features build-binary ||
    fail "could not install wasm_split_cli_support $WASM_SPLIT_VERSION"
}

# need_npm_packages FOLDER
need_npm_packages() {
  need_node
  unless_current "$1/node_modules/.installed" "$1/package-lock.json" run npm ci --no-audit --no-fund --prefix "$1" ||
    fail "could not install the npm packages of $1/package.json"
}

# need_python_packages REQUIREMENTS
need_python_packages() {
  local venv=$TOOLS/venv
  is_at_least python3 3.11 || fail "Python 3.11 or newer is needed: see https://www.python.org"
  [ -x "$venv/bin/pip" ] || run python3 -m venv "$venv" || fail "could not make a virtual environment; install python3-venv"
  unless_current "$venv/.installed-${1//\//-}" "$1" run "$venv/bin/pip" install --quiet --requirement "$1" ||
    fail "could not install the Python packages of $1"
  export PATH=$venv/bin:$PATH
}

need_example_backends() {
  local file
  for file in $(find examples \( -name node_modules -o -name target -o -name '.?*' \) -prune -o -type f -print); do
    case $file in
      */package-lock.json) need_npm_packages "$(dirname "$file")" ;;
      */requirements.txt) need_python_packages "$file" ;;
    esac
  done
}

# has_browser FINDER: asks that function of the tests' own.
has_browser() {
  node --input-type=module --eval "import { $1 } from './tests/browser/support/browsers.js'; process.exit($1() ? 0 : 1)"
}

install_from_apt() {
  [ "$(id -u)" = 0 ] && has apt-get && run apt-get update -qq &&
    run env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@"
}

install_from_playwright() {
  need_npm_packages . && run npx playwright install "$1"
}

need_chromium() {
  has_browser findChromium || install_from_apt chromium fonts-noto-cjk || install_from_playwright chromium ||
    fail "could not install Chromium; install it or Chrome, or set CHROMIUM to its executable"
}

# The tests run faster in it, and fall back to Chromium without it.
want_headless_shell() {
  has chromium-headless-shell || install_from_apt chromium-headless-shell || true
}

need_firefox() {
  has_browser findFirefox || install_from_apt firefox-esr || install_from_playwright firefox ||
    fail "could not install Firefox; install it, or set FIREFOX to its executable"
}

# For the configuration in docs/deployment.md, whose test is skipped without it. Installing it would start a server.
want_nginx() {
  [ -d "$TOOLS/nginx" ] || ! has apt-get || (
    mkdir -p "$TOOLS/debs" && cd "$TOOLS/debs" && run apt-get download -qq nginx nginx-common libnginx-mod-http-brotli-static &&
      for package in *.deb; do dpkg -x "$package" "$TOOLS/nginx"; done
  ) || echo "dev: could not fetch nginx, so its test will be skipped" >&2
}
