#!/usr/bin/env python3
"""Checks `anyy mcp` with other people's clients: the MCP Inspector in both protocol eras, then pi
and Codex, each set up with the manual's own line."""

import json
import shlex
import sys
from functools import partial
from typing import Any

from agents import Model, Sandbox, from_manual, run_checks, set_up_codex, set_up_pi

SKILL = "tide-tables"
ENTRY = f"skill://{SKILL}/SKILL.md"
OLD, NEW = "Look it up in the almanac.", "Look it up on the gauge."
FILES: dict[str, str | bytes] = {
    "SKILL.md": f"---\r\nname: {SKILL}\r\ndescription: Reads tides\r\nlicense: MIT\r\n"
    f"metadata:\r\n  version: '1.0'\r\n---\r\n{OLD}\r\n",
    "ports/São Tomé 100%.md": "Two tides a day.\n",
    "chart.png": bytes(range(256)),
}
PATCH = {"action": "patch", "name": SKILL, "old_string": OLD, "new_string": NEW}


def expect(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"error: it is not so that {claim}")
    print(f"  ok: {claim}", flush=True)


def install(sandbox: Sandbox) -> None:
    sandbox.package("skill.zip", SKILL, FILES)
    sandbox.run("anyy", "skills", "install", "skill.zip")


def add_server(sandbox: Sandbox, agent: str) -> None:
    print(agent, sandbox.run(agent, "--version").strip())
    lines = from_manual("mcp.md", "sh").splitlines()
    sandbox.run(*shlex.split(next(it for it in lines if it.startswith(f"{agent} mcp add"))))


def check_patch_and_undo(sandbox: Sandbox) -> None:
    entry_file = sandbox.checkout(SKILL) / "SKILL.md"
    patched = entry_file.read_bytes().decode()
    expect(patched == str(FILES["SKILL.md"]).replace(OLD, NEW), "the patch changes only its text")
    history = json.loads(sandbox.run("anyy", "--json", "skills", "history", SKILL))["revisions"]
    actor = history[0]["actor"]
    expect((len(history), actor["channel"]) == (2, "mcp"), f"it is one revision, by {actor['via']}")
    sandbox.run("anyy", "skills", "rollback", SKILL)
    expect(entry_file.read_bytes().decode() == FILES["SKILL.md"], "`rollback` undoes it")


def check_inspector(era: str, sandbox: Sandbox) -> None:
    def inspect(method: str, *options: str) -> list[Any]:
        command = ["mcp-inspector", "--cli", "anyy", "mcp", "--protocol-era", era]
        printed = sandbox.run(*command, "--format", "json", "--method", method, *options)
        return [json.loads(line) for line in printed.splitlines()]

    print(f"inspector, {era} era")
    install(sandbox)
    reports = inspect("skills/list", "--verify", "--require-digests")
    verified = [it["uri"] for it in reports if it["ok"]]
    expect(ENTRY in verified and len(verified) == 2, "both skills conform, and match their digests")
    expect(inspect("skills/get", "--uri", ENTRY, "--verify")[0]["ok"], "so does one on its own")
    expect(
        "skill_manage" in str(inspect("tools/list", "--strict")), "the tool's schema is portable"
    )
    expect(OLD in str(inspect("prompts/get", "--prompt-name", SKILL)), "the skill is a prompt")
    inspect("tools/call", "--tool-name", "skill_manage", "--tool-args-json", json.dumps(PATCH))
    check_patch_and_undo(sandbox)


def check_pi(sandbox: Sandbox) -> None:
    prompt = set_up_pi(sandbox.home, sandbox.url)
    install(sandbox)
    add_server(sandbox, "pi")
    Model.calls[:] = [
        ("read_mcp_resource", {"server": "anyy", "uri": ENTRY}),
        ("mcp__anyy__skill_manage", PATCH),
    ]
    first, second, third = sandbox.prompt(prompt)
    expect(OLD not in first and OLD in second, "the model reads the skill as a resource")
    expect("reload" in str(json.loads(third)["messages"][-1]), "it gets the patch's result")
    check_patch_and_undo(sandbox)


def check_codex(sandbox: Sandbox) -> None:
    prompt = set_up_codex(sandbox.home, sandbox.url)
    add_server(sandbox, "codex")
    expect("skill_manage" in "".join(sandbox.prompt(prompt)), "the model is offered the tool")


if __name__ == "__main__":
    eras = [partial(check_inspector, era) for era in ("legacy", "modern")]
    run_checks(__doc__, [*eras, check_pi, check_codex])
