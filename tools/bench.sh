#!/usr/bin/env bash
# Installs the other skill managers under target/, then runs the benchmarks with these arguments.
# It needs git, zip, unzip, curl, strace, GNU time, and Node 22.20 or later.
set -euo pipefail
cd "$(dirname "$0")/.."

peers=$PWD/target/peers
[ -x "$peers/bin/agents-skills" ] ||
  cargo install --quiet --locked --root "$peers" agents-skills@0.28.1
[ -x "$peers/bin/skills" ] || npm install --silent --global --prefix "$peers" skills@1.7.4
PATH=$peers/bin:$PATH exec cargo bench --quiet --locked --bench commands -- "$@"
