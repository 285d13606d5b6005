#!/bin/sh
# Builds the daemon when npm installs this repository from git. With --global, npm has installed nothing here first.
set -e
[ -e node_modules/.bin/node ] || npm install --global=false --location=project --prefix . --include=dev --no-save --loglevel=error >&2
node_modules/.bin/node agent-daemon/build.ts
