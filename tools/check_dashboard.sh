#!/usr/bin/env bash
# Usage: check_dashboard.sh ANYY [SCREENSHOT_DIR]
# Lints the Dashboard's scripts, then drives it in the Chromium that is on the PATH.
set -euo pipefail
ANYY=$(realpath "${1:?give the path of the anyy binary}")
SCREENSHOTS=${2:+$(mkdir -p "$2" && realpath "$2")}
export ANYY SCREENSHOTS
cd "$(dirname "$0")/.."

checks=tools/dashboard
assets=crates/gateway/src/dashboard/assets
npm ci --prefix "$checks" --ignore-scripts --no-audit --no-fund --silent
PATH="$PWD/$checks/node_modules/.bin:$PATH"

prettier --check --log-level warn --print-width 100 "$assets"/*.{js,css} "$checks"/*.js
eslint --config "$checks/eslint.config.js" "$assets" "$checks"
tsc --project "$checks"
node --test --test-concurrency=1 --test-reporter=spec "$checks"/*.test.js
