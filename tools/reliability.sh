#!/usr/bin/env bash
# The long version of the tests that docs/reliability.md describes. Name some steps, or none for all.
set -euo pipefail
cd "$(dirname "$0")/.."

steps=(faults histories kills crowd fuzz)
# Syncs matter only to the kills, and the other steps are much quicker in memory.
memory=${TMPDIR:-/tmp}
[ -d /dev/shm ] && memory=/dev/shm

faults() {
  ANYY_TEST_FAULTS=${ANYY_TEST_FAULTS:-80} cargo test --locked --release --test faults -- --nocapture |
    awk '{ print } match($0, /[0-9]+ crash states/) { states += substr($0, RSTART, RLENGTH) }
      END { print states " crash states in all"; exit states < 100000 }'
}

histories() {
  TMPDIR=$memory ANYY_TEST_STEPS=${ANYY_TEST_STEPS:-1000000} \
    cargo test --locked --release --test histories -- --nocapture
}

kills() {
  ANYY_TEST_KILLS=${ANYY_TEST_KILLS:-2000} cargo test --locked --release --test cli kills::kills
}

# Only a release build shows the Gateway's memory: a debug build of redb reads a whole index to open it.
crowd() {
  ANYY_TEST_SECONDS=${ANYY_TEST_SECONDS:-60} cargo test --locked --release --test cli gateway::crowd
}

fuzz() {
  command -v cargo-fuzz >/dev/null || cargo install --locked --root target/tools cargo-fuzz
  # So that the versions which are fuzzed are those which are shipped.
  cp Cargo.lock fuzz/
  for target in export frontmatter lock log package; do
    TMPDIR=$memory cargo fuzz run --sanitizer none "$target" -- \
      -max_total_time="${ANYY_FUZZ_SECONDS:-600}" -max_len=8192 -timeout=10 -print_final_stats=1
  done
}

# It is run only when it is named. It needs the packages of tools/requirements.txt.
mutants() {
  command -v cargo-mutants >/dev/null || cargo install --locked --root target/tools cargo-mutants
  tools/mutants.py
}

export PATH=$PATH:$PWD/target/tools/bin
[ $# -eq 0 ] || steps=("$@")
for step in "${steps[@]}"; do
  echo "== $step"
  "$step"
done
