#!/bin/sh
# Installs the npm packages, Node 24 among them, unless they already match the lock file.
set -e
cmp -s package-lock.json node_modules/.installed && exit 0
npm install --include=dev --no-save --loglevel=error >&2
cp package-lock.json node_modules/.installed
