#!/usr/bin/env bash
# Runs scripts/split.js on Trunk's release build of the iframe page, and first installs the tools that it calls.
set -euo pipefail
cd "$(dirname "$0")/.."
# Only a build with `cfg(split)` has this import.
grep -qs __wasm_split_placeholder__ "$TRUNK_STAGING_DIR"/chatbot*.js || exit 0
source scripts/tools.sh
need_npm_packages .
need_wasm_bindgen
need_wasm_opt
need_wasm_split
target_directory=$(cargo metadata --no-deps --format-version 1 | node --print 'JSON.parse(fs.readFileSync(0)).target_directory')
node scripts/split.js "$target_directory/wasm32-unknown-unknown/release/chatbot.wasm" "$TRUNK_STAGING_DIR"
