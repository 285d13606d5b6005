#!/bin/sh
# Builds the daemon with whatever Node there is. When npm installs from git with --global, no package is here yet.
set -e
[ -e node_modules/.bin/esbuild ] ||
  npm_config_global=false npm_config_prefix= npm install --ignore-scripts --include=dev --no-save --loglevel=error >&2
node_modules/.bin/esbuild --log-level=error agent-daemon/build.ts | node --input-type=module
