#!/usr/bin/env python3
"""Prints the licences of the crates that anyy is built from on this machine, each text once."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
RULE = "=" * 80


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def crates() -> list[dict[str, Any]]:
    """`cargo metadata` alone would add those that only tests, or features that are off, need."""
    tree = output("cargo", "tree", "--locked", "--package=anyy", "--edges=normal", "--prefix=none")
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    host = output("rustc", "--print", "host-tuple").strip()
    metadata = output(
        "cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", host
    )
    packages = json.loads(metadata)["packages"]
    return [it for it in packages if it["source"] and (it["name"], f"v{it['version']}") in used]


def texts(crate: dict[str, Any]) -> list[str]:
    """Its licence files at any depth, which takes in those of the C code that it carries."""
    paths = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
    files = [it for it in paths if LICENCE_FILE.match(it.name) and it.is_file()]
    if files:
        return [it.read_text(encoding="utf-8", errors="replace").strip("\n") for it in files]
    if "MIT" not in re.split(" OR |/", crate["license"] or ""):
        sys.exit(f"{crate['name']} ships no licence file, and is not offered under MIT")
    ours = (ROOT / "LICENSE").read_text(encoding="utf-8")
    holders = ", ".join(crate["authors"]) or f"The {crate['name']} authors"
    terms = ours[ours.index("Permission") :].strip()
    return [f"The crate ships no licence file. It is by {holders}, under these terms:\n\n{terms}"]


def main() -> None:
    print("anyy is built from these crates, unchanged. Each line says where the source is.\n")
    users: defaultdict[str, list[str]] = defaultdict(list)
    for crate in crates():
        name = f"{crate['name']} {crate['version']}"
        print(f"{name} ({crate['license']}) {crate['repository'] or 'crates.io'}")
        for text in dict.fromkeys(texts(crate)):
            users[text].append(name)
    for text, names in users.items():
        print(f"\n{RULE}\n{', '.join(names)}\n{RULE}\n\n{text}")


if __name__ == "__main__":
    main()
