//! The routes that are walked. `tests/repository` checks that they are all that there are.

/// Each route, with queries that it must refuse.
pub(super) const READS: &[(&str, &[&str])] = &[
    ("/", &["page=x", "page=-1", "state=asleep", "source=moon", "q=a&q=b"]),
    ("/skills", &["page=99999999999999999999999"]),
    ("/skills/{name}", &["rev=3", "rev=v99", "rev=", "rev=@never"]),
    (
        "/skills/{name}/files",
        &[
            "path=../../config.toml",
            "path=/etc/passwd",
            "path=%00",
            "path=",
            "path=SKILL.md/x",
            "part=x",
            "line=-1",
        ],
    ),
    ("/skills/{name}/inspection", &["rev=v0"]),
    ("/skills/{name}/edits", &["rev=!"]),
    ("/skills/{name}/history", &["page=x"]),
    ("/skills/{name}/diff", &["from=v99", "to=notes-1.zip", "from=./x", "path=../x", "to="]),
    ("/skills/{name}/rollback", &["to=v99", "to=disk", "to=@now"]),
    ("/counts", &["source=moon"]),
    ("/install", &[]),
    ("/activity", &["until=soon", "from=abc", "name=nobody"]),
    ("/activity/library", &["at=2027-02-30", "page=x"]),
    ("/assets/{name}", &[]),
    ("/api/skills", &["removed=maybe", "at=soon"]),
    ("/api/skills/{name}/history", &[]),
    ("/api/skills/{name}/package", &["revision=v99", "revision=../x"]),
    ("/api/status", &["names=Notes", "names=", "names=a,../b"]),
    ("/api/export", &["at=soon", "at=1999-01-01", "with_snapshots=2"]),
    ("/api/events", &[]),
];
pub(super) const UPLOADS: &[&str] = &["/api/skills", "/install/preview"];
/// In an order in which each succeeds.
pub(super) const FORMS: &[&str] = &[
    "/api/reload",
    "/api/skills/{name}/disable",
    "/api/skills/{name}/enable",
    "/api/skills/{name}/protect",
    "/api/skills/{name}/unprotect",
    "/api/skills/{name}/save",
    "/api/skills/{name}/rollback",
    "/api/skills/{name}/uninstall",
];

pub(super) fn every_route() -> impl Iterator<Item = (&'static str, &'static str)> {
    let posts = UPLOADS.iter().chain(FORMS).map(|route| ("POST", *route));
    READS.iter().map(|(route, _)| ("GET", *route)).chain(posts)
}
