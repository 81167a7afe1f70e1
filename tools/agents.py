"""Real agents in a throwaway home, against a scripted model on loopback.

Only installing them needs the network.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

REPOSITORY = Path(__file__).parent.parent
NODE_MAJOR = 24
PACKAGES = {
    "@earendil-works/pi-coding-agent": "1.11.0",
    "@modelcontextprotocol/inspector": "2.19.0",
    "@openai/codex": "0.177.4",
}
REPLY = "The scripted model has answered."
TIMEOUT_SECONDS = 120


class Model(BaseHTTPRequestHandler):
    """Answers every prompt with REPLY, in either of OpenAI's streaming protocols."""

    requests: ClassVar[list[str]] = []
    elsewhere: ClassVar[list[str]] = []
    # Tools to call before that, one for each Chat Completions request: a name and its arguments.
    calls: ClassVar[list[tuple[str, object]]] = []

    def do_CONNECT(self) -> None:
        """The model is also the agents' proxy, and lets nothing through."""
        self.elsewhere.append(self.path)
        self.send_error(403)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.requests.append(body.decode())
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        events: list[object]
        if self.path.endswith("/responses"):
            content = [{"type": "output_text", "text": REPLY}]
            item = {"type": "message", "role": "assistant", "content": content}
            events = [
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": "scripted"}},
            ]
        elif self.calls:
            name, arguments = self.calls.pop(0)
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": f"call{len(self.requests)}", "function": function}
            choice = {"index": 0, "delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}
            events = [{"id": "scripted", "choices": [choice]}]
        else:
            choice = {"index": 0, "delta": {"content": REPLY}, "finish_reason": "stop"}
            events = [{"id": "scripted", "choices": [choice]}]
        for event in events:
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


@dataclass
class Sandbox:
    """A home that has anyy and the agents on its PATH, and no way out but to the model."""

    home: Path
    path: str
    url: str

    @property
    def work(self) -> Path:
        return self.home / "work"

    def checkout(self, name: str) -> Path:
        return self.home / ".anyy/profiles/default/skills" / name

    def package(self, file: str, name: str, files: dict[str, str | bytes]) -> None:
        with zipfile.ZipFile(self.work / file, "w") as package:
            for path, content in files.items():
                package.writestr(f"{name}/{path}", content)

    def run(self, *command: str) -> str:
        """What a command that must succeed prints."""
        environment = {
            "HOME": str(self.home),
            "PATH": self.path,
            "DO_NOT_TRACK": "1",
            "HTTPS_PROXY": self.url.removesuffix("/v1"),
            "NODE_USE_ENV_PROXY": "1",
            "NO_PROXY": "127.0.0.1",
            "PI_OFFLINE": "1",
            "PI_SKIP_VERSION_CHECK": "1",
        }
        done = subprocess.run(
            command,
            cwd=self.work,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        if done.returncode != 0:
            sys.exit(f"error: {' '.join(command)} failed\n{done.stdout}{done.stderr}")
        return done.stdout

    def prompt(self, command: list[str]) -> list[str]:
        """Has an agent take a turn, and returns the requests that it sent to the model."""
        Model.requests.clear()
        if REPLY not in self.run(*command):
            sys.exit(f"error: {command[0]} did not print the scripted model's answer")
        if Model.elsewhere:
            sys.exit(f"error: {command[0]} is not offline; it asked for {Model.elsewhere}")
        return Model.requests


def from_manual(page: str, language: str) -> str:
    """A page's examples in a language, so that what is checked is what it advises."""
    manual = (REPOSITORY / "docs" / page).read_text()
    return "".join(re.findall(rf"```{language}\n(.*?)```", manual, re.DOTALL))


def set_up_pi(home: Path, url: str) -> list[str]:
    folder = home / ".pi/agent"
    folder.mkdir(parents=True)
    provider = {
        "baseUrl": url,
        "api": "openai-completions",
        "apiKey": "unused",
        "models": [{"id": "scripted"}],
    }
    (folder / "models.json").write_text(json.dumps({"providers": {"local": provider}}))
    (folder / "settings.json").write_text(json.dumps({"enableAnalytics": False}))
    (folder / "extensions").mkdir()
    (folder / "extensions/anyy.ts").write_text(from_manual("agents.md", "ts"))
    return ["pi", "--provider", "local", "--model", "scripted", "--print", "Hello"]


def set_up_codex(home: Path, url: str) -> list[str]:
    folder = home / ".codex"
    folder.mkdir()
    (folder / "config.toml").write_text(f"""\
model = "scripted"
model_provider = "local"
{from_manual("agents.md", "toml")}
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
features.apps = false
features.daemon_auto_start = false
features.daemon_updates = false

[model_providers.local]
name = "local"
base_url = "{url}"
wire_api = "responses"
""")
    return ["codex", "exec", "--skip-git-repo-check", "Hello"]


def install_agents(cache: Path) -> str:
    """Returns a PATH that has the right Node and the pinned agents."""
    path = os.pathsep.join(
        [str(cache / "npm/node_modules/.bin"), str(cache / "node/bin"), os.environ["PATH"]]
    )
    environment = {**os.environ, "PATH": path}
    node = shutil.which("node", path=path)
    version = subprocess.check_output([node, "--version"], text=True) if node else ""
    if not version.startswith(f"v{NODE_MAJOR}."):
        if not shutil.which("micromamba"):
            sys.exit(f"error: this needs Node {NODE_MAJOR} on PATH, or micromamba to install it")
        create = ["micromamba", "create", "-qy", "-p", str(cache / "node"), "-c", "conda-forge"]
        subprocess.run([*create, f"nodejs={NODE_MAJOR}"], check=True)
    for name, wanted in PACKAGES.items():
        manifest = cache / "npm/node_modules" / name / "package.json"
        if not manifest.exists() or json.loads(manifest.read_text())["version"] != wanted:
            install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "-E"]
            install += ["--no-update-notifier", "--prefix", str(cache / "npm"), f"{name}@{wanted}"]
            subprocess.run(install, check=True, env=environment)
    return path


def run_checks(description: str, checks: Iterable[Callable[[Sandbox], None]]) -> None:
    """Reads the command line, and runs each check in a sandbox of its own."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("anyy", type=Path, help="the anyy binary")
    parser.add_argument(
        "--cache",
        type=Path,
        default=REPOSITORY / "target/agents",
        help="where Node and the agents are installed (default: target/agents)",
    )
    arguments = parser.parse_args()
    agents = install_agents(arguments.cache.resolve())
    path = os.pathsep.join([str(arguments.anyy.resolve().parent), agents])
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for check in checks:
            with tempfile.TemporaryDirectory() as home:
                sandbox = Sandbox(Path(home), path, f"http://127.0.0.1:{server.server_port}/v1")
                sandbox.work.mkdir()
                check(sandbox)
        server.shutdown()
