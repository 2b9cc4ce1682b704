#!/usr/bin/env bash
# Finishes a Trunk build of the iframe page, ours or a brand's: adds the shell, the loader and the extras, and shrinks a release.
set -euo pipefail
cd "$(dirname "$0")/.."

# A crate that Cargo has fetched must stay as it is, so npm gets a copy among the brand's build files.
if [ ! "$TRUNK_SOURCE_DIR" -ef . ] && [ ! -d node_modules ]; then
  copy=$TRUNK_SOURCE_DIR/target/yew-chatbot
  mkdir -p "$copy"
  cp -R package.json package-lock.json locales scripts static "$copy"
  cd "$copy"
  export npm_config_omit=dev
fi

source scripts/tools.sh
need_npm_packages .
node scripts/extras.js "$TRUNK_STAGING_DIR/extras"
node scripts/bundle-boot.js "$TRUNK_STAGING_DIR"
node scripts/bundle-loader.js "$TRUNK_STAGING_DIR"
if [ "$TRUNK_PROFILE" = release ]; then
  node scripts/minify.js "$TRUNK_STAGING_DIR"
  node scripts/precompress.js "$TRUNK_STAGING_DIR"
fi
