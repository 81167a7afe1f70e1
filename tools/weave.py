"""Weaves the mutants that cargo-mutants lists into one source, each behind a run-time switch."""

import re
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

SLOTS = 1 << 24
REACHED, DIFFERS = 1, 2
# ANYY_MUTANT is the number of a mutant, or a file in which to mark those that a test meets. The
# file is mapped, since the tests in tests/faults would see a write.
SWITCH = f"""
pub mod mutant {{
    use std::os::fd::AsRawFd;
    use std::sync::{{OnceLock, atomic::{{AtomicU8, Ordering}}}};
    unsafe extern "C" {{
        fn mmap(at: usize, len: usize, prot: i32, flags: i32, fd: i32, from: i64) -> *mut AtomicU8;
    }}
    static STATE: OnceLock<(u32, &[AtomicU8])> = OnceLock::new();
    fn start() -> (u32, &'static [AtomicU8]) {{
        let setting = std::env::var("ANYY_MUTANT").unwrap_or_default();
        let file = || std::fs::File::options().read(true).write(true).open(&setting);
        setting.parse().map(|id| (id, &[][..])).unwrap_or_else(|_| (0, file().map_or(&[], |it| {{
            unsafe {{ std::slice::from_raw_parts(mmap(0, {SLOTS}, 3, 1, it.as_raw_fd(), 0), {SLOTS}) }}
        }})))
    }}
    pub fn mark(id: u32, bit: u8) -> bool {{
        let &(active, marks) = STATE.get_or_init(start);
        if marks.len() > 0 {{ marks[id as usize % {SLOTS}].fetch_or(bit, Ordering::Relaxed); }}
        active == id
    }}
    pub fn on(id: u32) -> bool {{ mark(id, {REACHED}) }}
    pub fn call<T>(body: impl FnOnce() -> T) -> T {{ body() }}
}}
"""
# What the original must give, for a mutant with this replacement to be likely to differ from it.
USUAL = {"||": "true", "&&": "false", "true": "true", "false": "false", "None": "None"}
USUAL |= {it: it for it in ("Ok(true)", "Ok(false)", "Ok(None)")}


@dataclass
class Mutant:
    key: str  # Its name without line numbers, and so the same after an edit elsewhere.
    listed: dict[str, Any]

    @cached_property
    def id(self) -> int:
        return zlib.crc32(self.key.encode())

    @property
    def places(self) -> tuple[str, str]:
        function = (self.listed["function"] or {}).get("function_name")
        return self.listed["file"], f"{self.listed['file']} {function}"

    def marked(self, code: str) -> str:
        return f"/*<{self.id}*/{code}/*>*/"


def named(root: Path, listing: list[dict[str, Any]]) -> list[Mutant]:
    mutants, seen = [], Counter[str]()
    for it in listing:
        key = re.sub(r"^crates/(\w+)/src/(\S+?):\d+:\d+:", r"\1/\2:", it["name"])
        if it["genre"] in ("BinaryOperator", "UnaryOperator"):
            lines = (root / it["file"]).read_text().split("\n")
            key += ": " + lines[it["span"]["start"]["line"] - 1].strip()
        seen[key] += 1
        mutants.append(Mutant(key if seen[key] == 1 else f"{key} #{seen[key]}", it))
    return mutants


def mutant_at(woven: bytes, offset: int) -> int | None:
    """The mutant whose own code holds this byte."""
    found = re.search(rb"/\*<(\d+)\*/(?:(?!/\*>\*/).)*\Z", woven[:offset], re.DOTALL)
    return int(found[1]) if found else None


def site(node: Node, genre: str) -> Node | str:
    """The code to switch for a mutant at `node`, or the verdict on one that has no switch."""
    above = [node]
    while above[-1].parent:
        above.append(above[-1].parent)
    if genre == "FnValue":
        return next(it for it in above if it.parent and it.parent.type == "function_item")
    if genre == "MatchArm":
        arm = next(it for it in above if it.type == "match_arm")
        # cargo-mutants takes `_ if ...` for an arm that catches all.
        patterns = [
            it.child_by_field_name("pattern") for it in above[above.index(arm) + 1].children
        ]
        is_covered = any(it and it.text == b"_" for it in patterns)
        return (arm.child_by_field_name("pattern") or arm) if is_covered else "unviable"
    if genre == "StructField":
        return next(it for it in above if it.type == "struct_expression")
    if genre == "MatchArmGuard":
        return "unviable" if node.type in ("let_condition", "let_chain") else node
    if any(it.type == "const_item" for it in above):
        return "constant"
    # A new operator may bind otherwise, so its whole chain is switched.
    at = 1
    while genre == "BinaryOperator" and above[at + 1].type == "binary_expression":
        at += 1
    is_in_let_chain = "let_chain" in (above[at].type, above[at + 1].type)
    return "unviable" if node.type == "&&" and is_in_let_chain else above[at]


def switch(node: Node, mutants: list[tuple[Mutant, str]], home: str) -> tuple[str, str]:
    """What goes before and after `node`. Each mutant comes with its own text of that node."""
    first = mutants[0][0].listed
    on = {it.id: f"{home}::on({it.id})" for it, _ in mutants}
    marks = "".join(
        f"if !matches!(value, {usual}) {{ {home}::mark({it.id}, {DIFFERS}); }}"
        for it, _ in mutants
        if (usual := USUAL.get(it.listed["replacement"]))
    )
    if first["genre"] == "MatchArm":
        return "", "".join(f" if !{it}" for it in on.values())
    if first["genre"] != "FnValue":
        arms = "".join(f" else if {on[it.id]} {{ {it.marked(text)} }}" for it, text in mutants)
        start = f"(if !({' | '.join(on.values())}) {{ let value = "
        return start, f"; {marks} value }}{arms} else {{ unreachable!() }})"
    returned = first["function"]["return_type"]
    values = [(it, it.listed["replacement"]) for it, _ in mutants]
    if "impl Iterator" in returned:
        # Every path must return the same type.
        chain = f".filter(|_| !({' | '.join(on.values())}))"
        for it, value in values:
            items = re.sub(r"^Ok\((.*)\)$", r"\1", value)
            chain += it.marked(f".chain({items}.filter(|_| {on[it.id]}))")
        return "{(", f").map(|it| it{chain})}}" if "Result<impl" in returned else f"){chain}}}"
    exits = "".join(f"if {on[it.id]} {{ {it.marked(f'return {text};')} }}" for it, text in values)
    if marks:
        return f"{{ {exits} let value = {home}::call(|| {returned} ", f"); {marks} value }}"
    return f"{{ {exits}", "}"


def weave(source: bytes, mutants: list[Mutant], verdicts: dict[str, str]) -> bytes:
    """One file with its mutants. Those that cannot be woven get a verdict instead."""
    tree = Parser(Language(tree_sitter_rust.language())).parse(source)
    lines = source.decode().split("\n")

    def offset(at: dict[str, int]) -> int:
        before = [*lines[: at["line"] - 1], lines[at["line"] - 1][: at["column"] - 1]]
        return len("\n".join(before).encode())

    sites: dict[Node, list[tuple[Mutant, str]]] = defaultdict(list)
    for it in mutants:
        start, end = offset(it.listed["span"]["start"]), offset(it.listed["span"]["end"])
        found = tree.root_node.descendant_for_byte_range(start, end) or tree.root_node
        node = site(found, it.listed["genre"])
        if isinstance(node, str):
            verdicts[it.key] = node
            continue
        before, after = source[node.start_byte : start], source[end : node.end_byte]
        sites[node].append((it, before.decode() + it.listed["replacement"] + after.decode()))
    inserts = []
    for node, group in sites.items():
        home = "crate" if group[0][0].listed["package"] == "anyy-store" else "anyy_store"
        prefix, suffix = switch(node, group, f"{home}::mutant")
        size = node.end_byte - node.start_byte
        inserts += [(node.start_byte, 1, -size, prefix), (node.end_byte, 0, size, suffix)]
    for at, _, _, text in sorted(inserts, reverse=True):
        source = source[:at] + text.encode() + source[at:]
    return source
