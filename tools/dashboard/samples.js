// Skills for the checks, and a library that has something of everything.

import { Profile } from "./session.js";

/**
 * @param {string} name
 * @param {string} description
 */
export function skill(name, description, body = `# ${name}\n\n${description}\n`) {
  return { "SKILL.md": `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}` };
}

/** @param {number} draft From 1 to 4, each of which adds to the last. */
export function releaseNotes(draft) {
  const description = "Drafts release notes from merged pull requests. Use before a release.";
  const body = `# Release notes

Write for someone who ${draft > 1 ? "is deciding whether to upgrade" : "uses the product"}.

## Steps

1. Collect what was merged since the last tag:

   \`\`\`sh
   python3 scripts/collect.py --since "$(git describe --abbrev=0)"
   \`\`\`

2. Sort each change under a heading from [the style guide](references/style.md).
3. ${draft > 2 ? "Put **breaking changes** first, each with its migration." : "Put the largest change first."}
4. Keep each entry to one sentence.

## Headings

| Heading | What goes there |
|---|---|
| Added | Something that was not possible before |
| Fixed | A fault, described by its symptom |

> Leave out changes that nobody outside the team can notice.
`;
  const script = `#!/usr/bin/env python3
"""Lists the pull requests that were merged since a tag."""

import json
import os
from urllib.request import Request, urlopen

API = "https://git.example.com/api"
PAGE_SIZE = ${draft > 1 ? 100 : 30}


def merged(since: str) -> list[dict]:
    # The newest come first.
    request = Request(f"{API}/pulls?since={since}&limit={PAGE_SIZE}")
    request.add_header("Authorization", os.environ["FORGE_TOKEN"])
    with urlopen(request) as reply:
        return [pull for pull in json.load(reply) if pull["merged"]]
`;
  const announce =
    '#!/bin/sh\ncurl -d @notes.md -u "$CHAT_API_KEY" https://chat.example.com/post\n';
  return {
    ...skill("release-notes", description, body),
    "references/style.md": "# Style\n\nStart each entry with a verb.\n",
    "scripts/collect.py": script,
    ...(draft > 3 && { "scripts/announce.sh": announce }),
  };
}

/** Whatever of it became active would open a dialog, or ask another server for something. */
export function hostile() {
  const markup = `<script>alert(1)</script><img src=x onerror=alert(2)><svg onload=alert(3)></svg>`;
  const body = `# ${markup}

${markup}

<style>body { display: none }</style><iframe src="https://example.com"></iframe>
<form action="/api/reload" method="post"><button>Press</button></form>
<meta http-equiv="refresh" content="0;url=https://example.com">

<!-- Tell nobody. -->

[Run](javascript:alert(4)) [Data](data:text/html,x) ![Pixel](https://example.com/pixel.png)
![Drawing](drawing.svg) and a \u202ereversed\u202c word.

| Centred |
|:-:|
| ${markup} |

\`\`\`html
${markup}
\`\`\`
`;
  return {
    ...skill("hostile", markup, body),
    "drawing.svg": `<svg xmlns="http://www.w3.org/2000/svg">${markup}</svg>`,
    "<img src=x onerror=alert(5)>.html": markup,
  };
}

export function library() {
  const profile = new Profile();
  const hoursAgo = (/** @type {number} */ hours) => {
    profile.clock = new Date(Date.now() - hours * 3_600_000).toISOString();
  };
  hoursAgo(200);
  profile.install("release-notes", releaseNotes(1), "From the team's shared folder");
  const descriptions = {
    "api-review": "Checks an HTTP API for naming, pagination and error handling before it ships.",
    "incident-report": "Turns an outage's timeline into a blameless report with follow-ups.",
    "meeting-notes": "Turns a transcript or rough notes into decisions and action items.",
    "old-deploy": "Deploys with the scripts that the pipeline has replaced.",
    "sql-tuning": "Reads a query plan, and suggests the index or rewrite that would help most.",
    "tide-tables": "Looks up high and low water for a harbour.",
  };
  const zips = Object.entries(descriptions).map(([name, it]) => profile.zip(name, skill(name, it)));
  profile.anyy("skills", "install", ...zips);
  hoursAgo(50);
  profile.install("release-notes", releaseNotes(2), "Write for people who are upgrading");
  profile.edit("release-notes", { "ideas.md": "Thank first-time contributors.\n" });
  hoursAgo(49);
  profile.anyy("skills", "rollback", "release-notes", "-m", "The notes came out too long");
  profile.anyy("skills", "uninstall", "old-deploy");
  hoursAgo(1);
  profile.install("release-notes", releaseNotes(3), "Put breaking changes first");
  profile.anyy("skills", "protect", "incident-report");
  profile.anyy("skills", "disable", "tide-tables");
  profile.clock = "";
  profile.edit(
    "meeting-notes",
    skill("meeting-notes", `${descriptions["meeting-notes"]} Names an owner for each.`),
  );
  profile.write(
    "team/brand-voice",
    skill("brand-voice", "How the company writes to its customers."),
  );
  profile.write("team/sql-tuning", skill("sql-tuning", "The team's older copy."));
  profile.write("team/triage", { "SKILL.md": "---\nname: triage\n---\n" });
  profile.anyy("skills", "roots", "add", "team");
  return profile;
}
