#!/usr/bin/env python3
"""Verifies an anyy audit export, following store-format.md and sharing no code with anyy.

It needs the `blake3` package: `pip install blake3`. Check a signature with `ssh-keygen -Y verify`.
"""

import argparse
import json
import re
import sys
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from blake3 import blake3

Json = dict[str, Any]

MIB = 1 << 20
ID = "[0-9a-f]{64}"
TEXT = "(?s).*"
NAME = "(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*"
TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d\.\d{6}Z"
SWITCHES = "enabled|disabled|protected|unprotected|purged|rescued"
MOVES = "installed|replaced|rolled_back|restored|reset|uninstalled|saved|edited|synced"
UNSAFE = (
    "[\x00-\x1f\x7f-\x9f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff\U000e0000-\U000e007f]"
)
SCOPE = """\
This is the record of one profile's managed skills. Skills that an agent found
elsewhere, and local files such as .env, are outside it. Names and times are as
the recording machine gave them. A hand edit shows only once a later change has
found it, so any made since a skill's last change are not here."""


class Invalid(Exception):
    pass


def require(holds: object, entry: str, why: str) -> None:
    if not holds:
        prefix = "objects/" if re.fullmatch(ID, entry) else ""
        raise Invalid(f"{prefix}{ascii(entry)[1:-1]} {why}")


def is_path(path: Any) -> bool:
    if not isinstance(path, str) or re.search(r"^[A-Za-z]:|[\\\x00-\x1f\x7f-\x9f]", path):
        return False
    parts = path.split("/")
    are_plain = all(part not in ("", ".", "..") and len(part.encode()) <= 255 for part in parts)
    return are_plain and len(parts) <= 32 and len(path.encode()) <= 1024


def is_time(time: Any) -> bool:
    return fits(time, TIME) and bool(datetime.fromisoformat(time[:-1]))


def is_modified(times: Any) -> bool:
    is_sorted = isinstance(times, dict) and list(times) == sorted(times) != []
    return is_sorted and all(is_path(path) and is_time(time) for path, time in times.items())


# A shape is a pattern, True, a test, [shape], or members in order, where `?` means optional.
CHANNEL = "cli|dashboard|mcp|conversation|review"
ACTOR = {"user": TEXT, "host": TEXT, "channel": CHANNEL, "via?": TEXT}
STATE = {"revision?": ID, "removed?": True, "disabled?": True, "protected?": True}
CHANGE: Json = {"name": NAME, "action": f"{MOVES}|{SWITCHES}", "previous?": ID, "state": STATE}
CHANGE |= {"snapshot?": ID, "path?": is_path, "purged?": [ID]}
SHAPES: Json = {
    "operation": {
        "parent?": ID,
        "time": is_time,
        "actor": ACTOR,
        "message?": TEXT,
        "request?": TEXT,
        "changes": [CHANGE],
    },
    "revision": {
        "name": NAME,
        "number": lambda it: type(it) is int,
        "parent?": ID,
        "tree": ID,
        "kind": "install|save|snapshot|edit|sync",
        "time": is_time,
        "actor": ACTOR,
        "message?": TEXT,
        "origin?": {"file": TEXT, "sha256?": TEXT, "commit?": TEXT},
        "modified?": is_modified,
    },
}


def fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, str):
        return isinstance(value, str) and bool(re.fullmatch(shape, value))
    if isinstance(shape, list):
        return isinstance(value, list) and value != [] and all(fits(it, shape[0]) for it in value)
    if isinstance(shape, dict) and isinstance(value, dict):
        due = {k.rstrip("?"): it for k, it in shape.items() if k[-1] != "?" or k[:-1] in value}
        return list(value) == list(due) and all(fits(value[key], it) for key, it in due.items())
    return bool(shape(value)) if callable(shape) else value is shape


def quoted(text: str) -> str:
    text = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub(UNSAFE, lambda it: f"\\u{{{ord(it[0]):x}}}", text) + '"'


def optional(before: str, holder: Json, key: str) -> str:
    return before + quoted(holder[key]) if key in holder else ""


def unicode_paths(extra: bytes) -> set[bytes]:
    names = set()
    while extra:
        end = 4 + int.from_bytes(extra[2:4], "little")
        if extra.startswith(b"up"):
            names.add(extra[9:end])
        extra = extra[end:]
    return names


class Entries:
    def __init__(self, path: str) -> None:
        self.zip = zipfile.ZipFile(path)
        self.by_name: dict[str, zipfile.ZipInfo] = {}
        self.used: set[str] = set()
        for info in self.zip.infolist():
            name = info.orig_filename.removeprefix("./").replace("\\", "/")
            if name in ("", "objects/") and info.file_size == 0:
                continue
            require(re.fullmatch(f"HEAD|REPORT[.]txt|objects/{ID}", name), name, "does not belong")
            require(name not in self.by_name, name, "appears twice")
            require(info.external_attr >> 28 in (0, 8), name, "is not a plain file")
            require(info.compress_type in (0, 8), name, "is neither stored nor deflated")
            self.by_name[name] = info
        with open(path, "rb") as file:
            for name, info in self.by_name.items():
                file.seek(info.header_offset + 26)
                name_bytes, extra_bytes = (int.from_bytes(file.read(2), "little") for _ in range(2))
                stated, extra = file.read(name_bytes), file.read(extra_bytes)
                others = unicode_paths(extra) | unicode_paths(info.extra)
                require(others <= {stated}, name, "has two names")

    def has(self, id: str) -> bool:
        return f"objects/{id}" in self.by_name

    def read(self, name: str, limit: int) -> bytes:
        require(name in self.by_name, name, "is missing")
        require(self.by_name[name].file_size <= limit, name, "is too large")
        self.used.add(name)
        try:
            with self.zip.open(self.by_name[name]) as entry:
                return entry.read(limit + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise Invalid(f"{name} is damaged: {error}") from error

    def object(self, id: str) -> bytes:
        data = self.read(f"objects/{id}", 32 * MIB)
        require(blake3(data).hexdigest() == id, id, "was altered")
        return data

    def record(self, kind: str, id: str) -> Json:
        data, header = self.object(id), f"anyy {kind} 1\n"
        try:
            value: Json = json.loads(data[len(header) :])
            again = header + json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n"
            is_canonical = again.encode() == data and fits(value, SHAPES[kind])
        except (ValueError, RecursionError):
            is_canonical = False
        require(is_canonical, id, f"is not a canonical {kind}")
        return value

    def tree(self, id: str) -> list[tuple[int, str, str]]:
        """Each file's size, blob and path."""
        data = self.object(id)
        lines = re.findall(
            f"(644|755) (0|[1-9][0-9]{{0,8}}) ({ID}) (.*)\n", data.decode(errors="replace")
        )
        files = [(int(size), blob, path) for _, size, blob, path in lines]
        paths = [path for _, _, path in files]
        again = "anyy tree 1\n" + "".join(" ".join(line) + "\n" for line in lines)
        require(again.encode() == data and paths == sorted(set(paths)), id, "is not a tree")
        require(len(files) <= 10_000 and sum(it[0] for it in files) <= 10 * MIB, id, "is too large")
        spellings: dict[str, tuple[str, bool]] = {}
        for path in paths:
            parts = path.split("/")
            require(is_path(path) and ".git" not in map(str.lower, parts), id, "has a bad path")
            for depth in range(1, len(parts) + 1):
                node = ("/".join(parts[:depth]), depth == len(parts))
                key = unicodedata.normalize("NFD", unicodedata.normalize("NFD", node[0]).casefold())
                require(spellings.setdefault(key, node) == node, id, "has paths that collide")
        return files


@dataclass
class History:
    """Replays a chain, and gathers the lines of its report."""

    entries: Entries
    texts: set[str] = field(default_factory=set)
    revisions: dict[str, Json] = field(default_factory=dict)
    states: dict[str, Json] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)
    settled: dict[str, str] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)
    # Each blob's size, and where it was first met.
    blobs: dict[str, tuple[int, str]] = field(default_factory=dict)
    # For a blob that was purged, where a snapshot first had it again.
    returned: dict[str, str] = field(default_factory=dict)
    periods: list[str] = field(default_factory=list)
    timeline: list[str] = field(default_factory=list)

    def operation(self, place: int, id: str) -> None:
        operation = self.entries.record("operation", id)
        time, actor = operation["time"], operation["actor"]
        by = f"{quoted(actor['user'])} on {quoted(actor['host'])} through {actor['channel']}"
        self.timeline += [
            f"{place}. {time} by {by}{optional(' ', actor, 'via')}",
            f"  operation {id}",
        ]
        if "message" in operation:
            self.timeline.append(f"  message {quoted(operation['message'])}")
        for change in operation["changes"]:
            self.change(id, f"operation {place} ({time})", change)
        purged = {blob for change in operation["changes"] for blob in change.get("purged", [])}
        for blob in sorted(purged & self.live()) if purged else []:
            require(False, blob, "is purged, and yet was then in force")
        self.marks |= {blob: "purged" for blob in purged if blob in self.marks}

    def live(self) -> set[str]:
        revisions = filter(None, map(in_force, self.states.values()))
        trees = {self.revisions[it]["tree"] for it in revisions}
        return {blob for tree in trees for _, blob, _ in self.entries.tree(tree)}

    def change(self, operation: str, point: str, change: Json) -> None:
        name, action, state = change["name"], change["action"], change["state"]
        before, current = self.states.get(name, {}), state.get("revision")
        require(change.get("previous") == in_force(before), operation, "misstates `previous`")
        may_lack = "revision" not in before and "removed" not in state
        require(current or may_lack, operation, "drops a revision")
        new = [self.revision(name, change["snapshot"], True)] if "snapshot" in change else []
        if current and current not in self.revisions:
            new.append(self.revision(name, current, False))
        elif current:
            require(self.revisions[current]["name"] == name, operation, "mixes up two skills")
            if in_force(state) not in (None, in_force(before)):
                self.mark(current, "required")
        self.states[name] = state

        edits = [it for _, it in new if it["kind"] in ("save", "snapshot")][-1:]
        if edits or action == "reset":
            self.periods.append(f"{name} from {self.settled.get(name, 'the start')} to {point}")
        for edit in edits:
            self.periods.append(f"  then recorded as v{edit['number']}")
            times = edit.get("modified", {}).items()
            self.periods += [f"  {quoted(path)} last modified {time}" for path, time in times]
        if not re.fullmatch(SWITCHES, action):
            self.settled[name] = point

        self.timeline.append(
            f"  {name} {action}{optional(' ', change, 'path')}: {self.words(name)}"
        )
        self.timeline += [f"    erased {blob}" for blob in change.get("purged", [])]
        for id, it in new:
            origin = optional(" from ", it.get("origin", {}), "file")
            self.timeline.append(f"    new v{it['number']} {it['kind']} {id}{origin}")

    def revision(self, name: str, id: str, is_snapshot: bool) -> tuple[str, Json]:
        revision = self.entries.record("revision", id)
        self.numbers[name] = self.numbers.get(name, 0) + 1
        is_next = (revision["name"], revision["number"]) == (name, self.numbers[name])
        require(is_next, id, "is not its skill's next revision")
        require((revision["kind"] == "snapshot") == is_snapshot, id, "is of the wrong kind")
        parent = self.revisions.get(revision.get("parent", ""), {})
        require("parent" not in revision or parent.get("name") == name, id, "has a false parent")
        self.revisions[id] = revision
        self.texts |= {id, revision["tree"]}
        self.mark(id, "withheld" if is_snapshot else "required")
        return id, revision

    def mark(self, id: str, mark: str) -> None:
        revision = self.revisions[id]
        for size, blob, path in self.entries.tree(revision["tree"]):
            place = f"{revision['name']} v{revision['number']} {quoted(path)}"
            known, _ = self.blobs.setdefault(blob, (size, place))
            require(known == size, revision["tree"], "misstates a size")
            if (self.marks.get(blob), mark) == ("purged", "withheld"):
                self.returned[blob] = place
            if self.marks.get(blob) != "required":
                self.marks[blob] = mark

    def words(self, name: str) -> str:
        state = self.states[name]
        has_revision = "revision" in state
        words = [f"v{self.revisions[state['revision']]['number']}" if has_revision else "unmanaged"]
        words += ["removed"] * ("removed" in state)
        words += ["disabled" if "disabled" in state else "enabled"]
        return ", ".join(words + ["protected"] * ("protected" in state))


def in_force(state: Json) -> str | None:
    return None if "removed" in state else state.get("revision")


def verify(path: str, extends: str | None) -> list[str]:
    """Raises `Invalid`, or returns the head and a line for each absent blob."""
    entries = Entries(path)
    head = entries.read("HEAD", 65).decode(errors="replace")
    require(re.fullmatch(f"{ID}\n", head), "HEAD", "is not an ID and a line feed")
    require(entries.has(head[:64]), "HEAD", f"names objects/{head[:64]}, which is missing")
    chain = [head[:64]]
    while parent := entries.record("operation", chain[-1]).get("parent"):
        chain.append(parent)
    require(extends in (None, *chain), "HEAD", "does not extend the earlier head")
    history = History(entries, texts=set(chain))
    for place, id in enumerate(reversed(chain), 1):
        history.operation(place, id)

    marks = history.marks | dict.fromkeys(history.texts, "required")
    absent: dict[str, list[str]] = {"purged": [], "withheld": []}
    for blob, (size, where) in history.blobs.items():
        if marks[blob] == "required" or entries.has(blob):
            require(marks[blob] != "purged", blob, "was purged, and yet is there")
            require(len(entries.object(blob)) == size, blob, "is not the size that its tree says")
        elif marks[blob] == "withheld" and blob in history.returned:
            absent["purged"].append(f"purged {blob} {where}")
            absent["withheld"].append(f"withheld {blob} {history.returned[blob]}")
        else:
            absent[marks[blob]].append(f"{marks[blob]} {blob} {where}")
    current = []
    for name, state in sorted(history.states.items()):
        if revision := in_force(state):
            tree = history.revisions[revision]["tree"]
            current += [f"{name} {history.words(name)}", f"  revision {revision}", f"  tree {tree}"]
    for blob in sorted(history.live()):
        require(entries.has(blob), blob, "is in force, and yet is missing")
    for name in entries.by_name.keys() - entries.used - {"REPORT.txt"}:
        raise Invalid(f"{name} is no part of the history that HEAD names")

    lines = ["anyy report 1", "", f"Head: {chain[0]}", f"Operations: {len(chain)}", "", SCOPE]
    for title, items in [
        ("In force at the head", current),
        ("Periods with unrecorded edits", history.periods),
        ("Purged", absent["purged"]),
        ("Withheld", absent["withheld"]),
        ("Timeline", history.timeline),
    ]:
        lines += ["", f"== {title} ==", "", *(items or ["None."])]
    due = "".join(line + "\n" for line in lines).encode()
    found = entries.read("REPORT.txt", len(due) + 32 * MIB)
    listed = [set(re.findall(f"\nwithheld ({ID})".encode(), it)) for it in (due, found)]
    blamed = "".join(f"; see objects/{id.decode()}" for id in sorted(listed[0] ^ listed[1])[:3])
    require(found == due, "REPORT.txt", f"is not the report of these entries{blamed}")
    return [f"verified {chain[0]}", *absent["purged"], *absent["withheld"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--extends", metavar="OPERATION_ID", help="an earlier head")
    arguments = parser.parse_args()
    try:
        print(*verify(arguments.file, arguments.extends), sep="\n")
    except (Invalid, OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
