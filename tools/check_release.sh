#!/usr/bin/env bash
# Usage: check_release.sh ARCHIVE|ANYY
# Uses an archive of release.sh, or an installed binary, with an empty HOME and nothing from the
# checkout: install, edit, roll back, complete a name, and fetch the Dashboard.
set -euo pipefail
given=$(realpath "${1:?give the path of a release archive, or of an installed anyy}")

scratch=$(mktemp -d)
prefix=$scratch/prefix
docs=$prefix/share/doc/anyy
mkdir "$prefix" "$scratch/home"
cd "$scratch/home"
isolated() { env -i HOME="$scratch/home" PATH="$prefix/bin:/usr/bin:/bin" "$@"; }
anyy() { isolated "$prefix/bin/anyy" "$@"; }
trap 'anyy gateway stop &>/dev/null || true; rm -rf "$scratch"' EXIT
trap 'echo "check_release.sh: line $LINENO failed: $BASH_COMMAND" >&2' ERR

example=$docs/examples/meeting-notes
completions=$prefix/share/bash-completion/completions/anyy
if [[ $given == *.tar.gz ]]; then
  (cd "$(dirname "$given")" && sha256sum --check --quiet "$given.sha256")
  tar -C "$prefix" --strip-components=1 -xzf "$given"
  grep -q 'MIT License' "$docs/LICENSE"
  grep -q '^redb ' "$docs/THIRD-PARTY-LICENSES"
  grep -q 'revision' "$prefix/share/man/man1/anyy-skills-rollback.1"
  test -s "$prefix/share/zsh/site-functions/_anyy"
  test -s "$prefix/share/fish/vendor_completions.d/anyy.fish"
else
  mkdir -p "$prefix/bin" "$example" "$(dirname "$completions")"
  ln -s "$given" "$prefix/bin/anyy"
  printf -- '---\nname: meeting-notes\ndescription: Takes notes.\n---\n' >"$example/SKILL.md"
  anyy skills pack "$example" -o "$example.zip" >/dev/null
  anyy completions bash >"$completions"
fi

entry=.anyy/profiles/default/skills/meeting-notes/SKILL.md
anyy skills install "$example.zip" >/dev/null
echo "An edit." >>"$entry"
anyy skills save meeting-notes >/dev/null
anyy skills rollback --revision v1 meeting-notes >/dev/null
cmp "$entry" "$example/SKILL.md"
[[ $(anyy skills view meeting-notes --revision v2) == *"An edit." ]]
anyy audit export -o audit.zip >/dev/null
anyy audit verify audit.zip >/dev/null

offered=$(isolated bash -s "$completions" <<'END'
source "$1"
COMP_WORDS=(anyy skills view meet) COMP_CWORD=3 COMP_TYPE=9
_clap_complete_anyy anyy meet
echo "${COMPREPLY[@]}"
END
)
[ "$offered" = meeting-notes ]

anyy --json gateway start --port 0 >/dev/null
link=$(anyy dashboard --no-browser)
fetch() { isolated curl --fail --silent --show-error --location -b cookies -c cookies "$1"; }
[[ $(fetch "$link") == *meeting-notes* ]]
home=$(isolated curl --silent --write-out '%{redirect_url}' "$link")
[[ $(fetch "${home%/*}/skills/meeting-notes?rev=v2") == *"An edit."* ]]
for asset in style.css main.js icon.svg; do
  [ -n "$(fetch "${home%/*}/assets/$asset")" ]
done

echo "$(basename "$given") runs the main job and serves the Dashboard."
