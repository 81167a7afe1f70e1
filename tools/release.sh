#!/usr/bin/env bash
# Usage: release.sh [ANYY [OUTPUT_DIR]]
# Makes a release archive, by default in target/dist, and prints its path. ANYY is a binary that was
# built from this checkout for this machine. Without it, a release build is made first.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
output=$(mkdir -p "${2:-$root/target/dist}" && realpath "${2:-$root/target/dist}")
anyy=${1:+$(realpath "$1")}
cd "$root"

if [ -z "$anyy" ]; then
  cargo build --locked --release --target-dir target
  anyy=$root/target/release/anyy
fi
version=$("$anyy" --version)
name=anyy-${version#anyy }-$(rustc --print host-tuple)
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

# The layout is that of a prefix such as ~/.local, so unpacking it there installs it.
umask 022
share=$staging/$name/share
mkdir -p "$staging/$name/bin" \
  "$share"/{doc/anyy,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
install -m 755 "$anyy" "$staging/$name/bin/anyy"
"$anyy" reference --man "$share/man/man1"
"$anyy" completions bash >"$share/bash-completion/completions/anyy"
"$anyy" completions fish >"$share/fish/vendor_completions.d/anyy.fish"
# zsh runs this file at the first Tab, which the script alone would spend on registering itself.
{ "$anyy" completions zsh && echo '_clap_dynamic_completer_anyy "$@"'; } \
  >"$share/zsh/site-functions/_anyy"
cp -R LICENSE ./*.md docs examples "$share/doc/anyy"
tools/third_party_licences.py >"$share/doc/anyy/THIRD-PARTY-LICENSES"
cp "$(rustc --print sysroot)/share/doc/rust/COPYRIGHT-library.html" \
  "$share/doc/anyy/RUST-LICENSES.html"

tar -C "$staging" --owner=0 --group=0 --numeric-owner -czf "$output/$name.tar.gz" "$name"
(cd "$output" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")
echo "$output/$name.tar.gz"
