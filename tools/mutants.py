#!/usr/bin/env python3
"""Tries the mutants of .cargo/mutants.toml with one build, and fails if one survives that is not
in tools/survivors.toml. It needs Linux, strace and cargo-mutants."""

import argparse
import hashlib
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from weave import DIFFERS, REACHED, SLOTS, SWITCH, Mutant, mutant_at, named, weave

ROOT = Path(__file__).resolve().parent.parent
TREE = ROOT / "target/mutants/tree"
STATE = TREE.parent / "state.json"
TEMP = Path(f"/dev/shm/anyy-{hashlib.sha256(bytes(ROOT)).hexdigest()[:6]}")
SUITES = ["cli", "faults", "histories", "fuzz", "client", "manage", "store"]
LIBRARIES = ["anyy_store", "anyy_library"]
# These depend on timing, or ask little of the store.
LEFT_OUT = (
    r"cli (kills|gateway::crowd|chat|dashboard|mcp|findings|inspect|completions|discovery|slips)::"
)
# What changes in the copy, beside the mutants.
PASS_ON = b'.envs(std::env::var("ANYY_MUTANT").map(|it| ("ANYY_MUTANT", it)))'
PATCHES = [
    ("Cargo.toml", b'unsafe_code = "forbid"', b""),
    ("tests/", b".env_clear()", b".env_clear()" + PASS_ON),
    ("tests/", b'"/dev/shm"', f'"{TEMP}"'.encode()),
]
State = dict[str, Any]


def output(*command: str, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def listing(*arguments: str) -> list[dict[str, Any]]:
    text = output("cargo", "mutants", "--workspace", "--list", "--json", *arguments)
    return [it | {"diff": ""} for it in json.loads(text or "[]")]


def build(sources: dict[str, bytes], mutants: list[Mutant], state: State) -> None:
    """Builds a copy with all mutants woven in, less those that the compiler refuses."""
    verdicts, keys = state["verdicts"], {it.id: it.key for it in mutants}
    # A setting of its own keeps this build apart from the real one, if they share a folder.
    command = ["cargo", "test", "--config", "profile.dev.package.anyy-store.codegen-units=99"]
    command += ["--no-run", "--message-format=json", "--lib", *(f"--test={it}" for it in SUITES)]
    for copy in TREE.rglob("*.rs"):
        if str(copy.relative_to(TREE)) not in sources and TREE / "target" not in copy.parents:
            copy.unlink()
    while True:
        viable = [it for it in mutants if verdicts.get(it.key) != "unviable"]
        for name, text in sources.items():
            if here := [it for it in viable if it.listed["file"] == name]:
                text = weave(text, here, verdicts)
            text += SWITCH.encode() if name == "crates/store/src/lib.rs" else b""
            for prefix, old, new in PATCHES:
                text = text.replace(old, new) if name.startswith(prefix) else text
            if not (copy := TREE / name).exists() or copy.read_bytes() != text:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(text)
        built = subprocess.run(command, check=False, cwd=TREE, stdout=subprocess.PIPE, text=True)
        events = [json.loads(it) for it in built.stdout.splitlines()]
        if built.returncode == 0:
            break
        errors = [it["message"] for it in events if it.get("message", {}).get("level") == "error"]
        spans = [span for it in errors for span in it["spans"] if span["is_primary"]]
        ids = {mutant_at((TREE / it["file_name"]).read_bytes(), it["byte_start"]) for it in spans}
        if not ids - {None}:
            sys.exit("".join(it["rendered"] for it in errors) + "The woven copy does not build.")
        verdicts |= {keys[it]: "unviable" for it in ids if it}
    state["programs"] = {
        it["target"]["name"]: [it["executable"], str(Path(it["manifest_path"]).parent)]
        for it in events
        if it.get("executable") and it["target"]["name"] in SUITES + LIBRARIES
    }


def run(state: State, test: str, setting: str, timeout: float) -> str:
    """Runs one test in a folder of its own, with bounded memory and files, and never as root."""
    suite, name = test.split()
    program, folder = state["programs"][suite]
    command = ["prlimit", f"--data={2 << 30}", f"--fsize={1 << 30}", "--core=0"]
    if os.geteuid() == 0:
        command += ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    with tempfile.TemporaryDirectory(prefix="", dir=TEMP, ignore_cleanup_errors=True) as home:
        os.chmod(home, 0o777)
        child = subprocess.Popen(
            [*command, program, "--exact", name, "--include-ignored", "--nocapture"],
            cwd=folder,
            env={"PATH": "/usr/bin:/bin", "HOME": home, "TMPDIR": home, "ANYY_MUTANT": setting},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if setting.isdigit() else None,
            start_new_session=True,
        )
        with open(os.pidfd_open(child.pid)) as end:
            has_ended = select.select([end], [], [], timeout)[0]
        os.killpg(child.pid, signal.SIGKILL)
        status = child.wait()
    return "timed out" if not has_ended else "caught" if status else "survived"


def record(state: State, test: str, mutants: list[Mutant]) -> None:
    """Notes what a test costs, and which mutants it meets."""
    with (path := TEMP.with_suffix(".marks")).open("w+b", buffering=0) as marks:
        marks.truncate(SLOTS)
        path.chmod(0o666)
        start = os.times()
        if run(state, test, str(path), 180) != "survived":
            print(f"{test} fails with no mutant.", file=sys.stderr)
            return
        _, _, user, system, wall = (now - then for now, then in zip(os.times(), start, strict=True))
        met = {str(it.id): os.pread(marks.fileno(), 1, it.id % SLOTS)[0] for it in mutants}
    path.unlink()
    met = {id: bits for id, bits in met.items() if bits}
    state["tests"][test] = {"seconds": max(user + system, wall / 6), "wall": wall, "met": met}


def interests(state: State, mutants: list[Mutant]) -> dict[str, Counter[str]]:
    """For each file and function, how much each test does there that few others do."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for it in mutants:
        id = str(it.id)
        marks = {test: known["met"].get(id, 0) for test, known in state["tests"].items()}
        for bit in (REACHED, DIFFERS):
            tests = [test for test, bits in marks.items() if bits & bit]
            for place in it.places:
                found[place].update(dict.fromkeys(tests, 1000 // max(1, len(tests))))
    return found


def attack(state: State, mutant: Mutant, tests: list[str], budget: float) -> None:
    """Runs the tests that meet a mutant until one fails, the likeliest for their cost first."""
    tried, id = state["tried"].setdefault(mutant.key, []), str(mutant.id)
    file, function = mutant.places
    kills = Counter[str]()
    for place, test in list(state["killers"].values()):
        kills[test] += 1 + 4 * place.startswith(file) + 25 * (place == function)
    modules = Counter(it.rpartition("::")[0] for it in tried)
    known = state["killers"].get(mutant.key, ["", ""])[1]

    def promise(test: str) -> float:
        seconds, met = state["tests"][test]["seconds"], state["tests"][test]["met"]
        odds = state["interests"][file][test] + 3 * state["interests"][function][test]
        odds *= (5 + kills[test]) ** 0.5 * (30 if met[id] & DIFFERS else 1)
        odds *= 1e9 if test == known else 1 / (1 + modules[test.rpartition("::")[0]])
        return float(odds / (seconds + 0.1))

    left = {it for it in tests if id in state["tests"][it]["met"] and it not in tried}
    verdict = "survived"
    while verdict == "survived":
        left = {it for it in left if state["tests"][it]["seconds"] <= budget}
        if not left:
            break
        left.remove(test := max(sorted(left), key=promise))
        seconds, wall = state["tests"][test]["seconds"], state["tests"][test]["wall"]
        verdict = run(state, test, id, 3 * wall + 5 * seconds + 3)
        budget -= seconds
        tried.append(test)
        modules[test.rpartition("::")[0]] += 1
        if verdict != "survived":
            state["killers"][mutant.key] = [function, test]
    state["verdicts"][mutant.key] = verdict


def try_all(options: argparse.Namespace, state: State) -> bool:
    deadline = time.monotonic() + options.pause_after
    names = output("git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    names = [it for it in names if (ROOT / it).is_file() and not it.startswith("tools/")]
    sources = {it: (ROOT / it).read_bytes() for it in names}
    stamp = hashlib.sha256(b"".join(sources.values())).hexdigest()
    code = hashlib.sha256(b"".join(sources[it] for it in names if "/src/" in it)).hexdigest()
    if state.get("listed") != code:
        state |= {"listing": listing(), "listed": code}
    mutants, verdicts = named(ROOT, state["listing"]), state["verdicts"]
    if state.get("built") != stamp:
        build(sources, mutants, state)
        state["built"] = stamp
    chosen = [it for it in mutants if re.search(options.mutants, it.key)]
    if options.in_diff:
        changed = {it["name"] for it in listing("--in-diff", str(options.in_diff.resolve()))}
        chosen = [it for it in chosen if it.listed["name"] in changed]
    kinds = tomllib.loads((ROOT / "tools/survivors.toml").read_text())
    accepted = {key: kind for kind, it in kinds.items() for key in it["mutants"]}

    tests = [
        f"{suite} {name}"
        for suite, (program, _) in state["programs"].items()
        for name in re.findall(r"(?m)^(\S+): test$", output(program, "--list"))
    ]
    tests = [it for it in tests if re.search(options.tests, it) and not re.match(LEFT_OUT, it)]
    for test in tests:
        if test not in state["tests"] and time.monotonic() < deadline:
            record(state, test, mutants)
    tests = [it for it in tests if it in state["tests"]]
    state["interests"] = interests(state, mutants)

    def try_one(it: Mutant) -> None:
        if time.monotonic() < deadline:
            attack(state, it, tests, min(options.budget, 2 if it.key in accepted else 1e9))

    due = [it for it in chosen if it.key not in verdicts]
    if options.again:
        survivors = [it for it in chosen if verdicts.get(it.key) == "survived"]
        survivors.sort(key=lambda it: (it.key in accepted, len(state["tried"][it.key])))
        due += survivors
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(try_one, due))
    if time.monotonic() > deadline:
        sys.exit("Paused. Go on with --resume.")

    counts, is_clean = Counter[str](), True
    for it in chosen:
        verdict = verdicts[it.key]
        if verdict in ("survived", "constant") and it.key not in accepted:
            print(f"{verdict}, at line {it.listed['span']['start']['line']}: {it.key}")
            is_clean = False
        counts[f"{verdict} ({accepted[it.key]})" if it.key in accepted else verdict] += 1
    for key in sorted(accepted.keys() - {it.key for it in mutants}):
        print(f"accepted, but no longer a mutant: {key}")
    print(f"{len(chosen)} mutants:", ", ".join(f"{n} {it}" for it, n in sorted(counts.items())))
    return is_clean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("mutants", nargs="?", default="", help="a regular expression, such as a file's name")
    add("--in-diff", type=Path, metavar="FILE", help="only the mutants on this diff's lines")
    add("--tests", default="", help="a regular expression for `SUITE TEST`")
    add("--budget", type=float, default=1e9, metavar="SECONDS", help="of tests, for each mutant")
    add("--pause-after", type=float, default=1e9, metavar="SECONDS")
    add("--resume", action="store_true", help="keep the last run's verdicts and recordings")
    add("--again", action="store_true", help="with --resume, try more tests on the survivors")
    options = parser.parse_args()
    last = json.loads(STATE.read_text()) if STATE.exists() else {}
    state: State = defaultdict(dict, last if options.resume else {})
    state["killers"] = last.get("killers", {})
    state.setdefault("tried", {})
    TREE.mkdir(parents=True, exist_ok=True)
    TEMP.mkdir(exist_ok=True)
    TEMP.chmod(0o777)
    try:
        sys.exit(not try_all(options, state))
    finally:
        state.pop("interests", None)
        STATE.write_text(json.dumps(state))
        shutil.rmtree(TEMP, ignore_errors=True)


if __name__ == "__main__":
    main()
