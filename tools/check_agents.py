#!/usr/bin/env python3
"""Checks that pi and Codex see the skills that `anyy skills link` gives them, by reading the
requests that they send to a scripted model."""

import json
import sys
import time
from functools import partial

from agents import Sandbox, run_checks, set_up_codex, set_up_pi

AGENTS = {"pi": set_up_pi, "codex": set_up_codex}
SKILL = "tide-tables"
OLD, NEW = "Reads tides from the paper almanac", "Reads tides from the harbour gauge"
HOOK_SECONDS = 120


def check(agent: str, sandbox: Sandbox) -> None:
    run = sandbox.run
    for file, description in [("old.zip", OLD), ("new.zip", NEW)]:
        entry = f"---\nname: {SKILL}\ndescription: {description}\n---\nLook it up.\n"
        sandbox.package(file, SKILL, {"SKILL.md": entry})
    prompt = AGENTS[agent](sandbox.home, sandbox.url)
    print(agent, run(agent, "--version").strip(), "on Node", run("node", "--version").strip())
    for arguments, expected in [
        (["install", "old.zip"], []),
        (["link", agent], [SKILL, OLD]),
        (["install", "--force", "new.zip"], [SKILL, NEW]),
        (["rollback", SKILL], [SKILL, OLD]),
        (["disable", SKILL], []),
        (["enable", SKILL], [SKILL, OLD]),
        (["unlink", agent], []),
    ]:
        run("anyy", "skills", *arguments)
        sent = "".join(sandbox.prompt(prompt))
        seen = [text for text in (SKILL, OLD, NEW) if text in sent]
        step = f"after `anyy skills {' '.join(arguments)}`"
        if seen != expected:
            sys.exit(f"error: {step}, {agent} sent {seen} instead of {expected}")
        print(f"  ok: {step} the model sees {': '.join(seen) or 'no such skill'}", flush=True)

    edited = sandbox.checkout(SKILL) / "notes.md"
    edited.write_text("Spring tides follow the new moon.\n")
    run(*prompt)
    # Codex does not wait for its hook.
    deadline = time.monotonic() + HOOK_SECONDS
    while json.loads(run("anyy", "--json", "skills", "status"))["skills"]:
        if time.monotonic() > deadline:
            sys.exit(f"error: the manual's hook for {agent} did not save an edit")
        time.sleep(0.1)
    print("  ok: the manual's hook makes a revision of an edit")


if __name__ == "__main__":
    run_checks(__doc__, [partial(check, agent) for agent in AGENTS])
