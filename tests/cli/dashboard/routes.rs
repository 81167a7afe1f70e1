//! A walk of every route.

use std::collections::BTreeSet;
use std::path::Path;

use super::http::{FORM, MULTIPART, Site, multipart};
use crate::support::files_in;

/// Each route, with queries that it must refuse.
const READS: &[(&str, &[&str])] = &[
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
const UPLOADS: &[&str] = &["/api/skills", "/install/preview"];
/// In an order in which each succeeds.
const FORMS: &[&str] = &[
    "/api/reload",
    "/api/skills/{name}/disable",
    "/api/skills/{name}/enable",
    "/api/skills/{name}/protect",
    "/api/skills/{name}/unprotect",
    "/api/skills/{name}/save",
    "/api/skills/{name}/rollback",
    "/api/skills/{name}/uninstall",
];
const BAD_NAMES: &[&str] =
    &["nobody", "Notes", "..%2Fnotes", "notes-1.zip", "%2Fetc", "%ff", "%00", "a%20b"];

fn every_route() -> impl Iterator<Item = (&'static str, &'static str)> {
    let posts = UPLOADS.iter().chain(FORMS).map(|route| ("POST", *route));
    READS.iter().map(|(route, _)| ("GET", *route)).chain(posts)
}

fn address(route: &str) -> String {
    route.replace("{name}", if route.starts_with("/assets") { "style.css" } else { "notes" })
}

/// A body with which the route would succeed, and its type.
fn good_body(site: &Site, method: &str, route: &str) -> (&'static str, Vec<u8>) {
    match method {
        "GET" => (FORM, vec![]),
        _ if FORMS.contains(&route) => (FORM, b"message=why".into()),
        _ => (MULTIPART, multipart("other.zip", &site.zip(&site.home.package("other")), &[])),
    }
}

fn edited_notes() -> Site {
    let site = Site::with_notes();
    site.home.edit("notes", "draft.md", "unsaved");
    site
}

#[test]
fn the_walk_and_the_manual_have_every_route() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut declared = BTreeSet::new();
    for (file, (bytes, _)) in files_in(&root.join("crates/gateway/src")) {
        let source = String::from_utf8(bytes).unwrap();
        for other_way in [".nest", ".merge(", "_service("] {
            assert!(!source.contains(other_way), "{file} adds routes in a way that is not walked");
        }
        for rest in source.split(".route(").skip(1) {
            let mut pieces = rest.splitn(3, '"').skip(1);
            let (route, handler) = (pieces.next().unwrap(), pieces.next().unwrap());
            let (method, rest) = handler.split_once('(').unwrap();
            assert!(!rest.lines().next().unwrap().contains(")."), "{route} has a second method");
            let method = method.rsplit([' ', ':']).next().unwrap().to_uppercase();
            declared.insert(format!("{method} {route}"));
        }
    }

    assert_eq!(
        declared,
        every_route().map(|(method, route)| format!("{method} {route}")).collect()
    );
    let manual = fs_err::read_to_string(root.join("docs/dashboard.md")).unwrap();
    for route in declared.iter().filter(|it| it.contains(" /api/")) {
        assert!(manual.contains(&format!("`{}`", route.replace("{name}", "NAME"))), "{route}");
    }
}

#[test]
fn every_route_answers_with_the_token_and_under_a_strict_policy() {
    let site = edited_notes();
    for (method, route) in every_route() {
        let (kind, body) = good_body(&site, method, route);
        let headers = [("Authorization", &*site.bearer()), ("Content-Type", kind)];

        let reply = site.ask(method, &address(route), &headers, &body).is(200);

        let policy = reply.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{route}");
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
        assert_eq!(reply.header("cache-control"), "no-store");
        assert!(!reply.text.contains(&site.gateway.token), "{route} gives the token away");
    }
}

#[test]
fn no_route_answers_without_the_token_or_to_another_site() {
    let site = edited_notes();
    let (before, bearer, cookie) = (site.home.log(), site.bearer(), site.cookie());
    let (short, wrong_cookie) = (&bearer[..bearer.len() - 1], &cookie[..cookie.len() - 1]);
    for (method, route) in every_route().chain([("GET", "/nothing"), ("DELETE", "/api/skills")]) {
        let (kind, body) = good_body(&site, method.replace("DELETE", "GET").as_str(), route);
        let ask = |query: &str, headers: &[(&str, &str)]| {
            let headers = [headers, &[("Content-Type", kind)]].concat();
            site.ask(method, &(address(route) + query), &headers, &body)
        };
        for wrong in [
            ("X", "none"),
            ("Authorization", "Bearer"),
            ("Authorization", short),
            ("Cookie", wrong_cookie),
        ] {
            ask("", &[wrong]).refuses(401, "unauthorized");
        }
        ask("?token=", &[("Cookie", &cookie)]).refuses(401, "unauthorized");
        let page = ask("", &[("Accept", "text/html")]).is(401).text;
        assert!(page.contains("anyy dashboard") && !page.contains("notes"), "{route}");
        for origin in ["http://127.0.0.1:1", "https://example.com", "null"] {
            ask("", &[("Authorization", &bearer), ("Origin", origin)]).refuses(403, "wrong_origin");
        }
        ask("", &[("Authorization", &bearer), ("Host", "example.com")]).refuses(403, "wrong_host");
        if method == "POST" {
            ask("", &[("Cookie", &cookie), ("Origin", &site.gateway.url)])
                .refuses(401, "unauthorized");
            ask(&format!("?token={}", site.gateway.token), &[]).refuses(401, "unauthorized");
        }
    }
    assert!(site.home.log() == before);
}

#[test]
fn no_get_changes_anything() {
    let site = edited_notes();
    site.page("/");
    // A read may note what it found in the cache, which is no part of the profile's state.
    let state = || {
        let files = files_in(&site.home.profile()).into_iter();
        Vec::from_iter(files.filter(|(path, _)| !path.starts_with("cache/")))
    };
    let before = state();

    for (_, route) in every_route() {
        let status = site.get(&address(route)).status;
        site.get(&format!("{}?force=true&revision=v1", address(route)));

        let is_read = READS.iter().any(|(read, _)| *read == route);
        assert_eq!(status, if is_read { 200 } else { 405 }, "{route}");
        assert!(state() == before, "{route} changed the profile");
    }
}

#[test]
fn malformed_input_gets_a_4xx_and_changes_nothing() {
    let site = edited_notes();
    let before = (site.home.log(), files_in(&site.home.profile().join("skills")));
    let refused = |method: &str, path: &str, kind: &str, body: &[u8]| {
        let headers = [("Authorization", &*site.bearer()), ("Content-Type", kind)];
        let reply = site.ask(method, path, &headers, body);
        let body = String::from_utf8_lossy(body);
        assert!((400..500).contains(&reply.status), "{path} with {body:.200}: {}", reply.status);
        assert!(!path.starts_with("/api") || reply.json()["error"]["code"].is_string(), "{path}");
    };

    for (method, route) in every_route().filter(|(_, route)| route.contains("{name}")) {
        BAD_NAMES
            .iter()
            .for_each(|name| refused(method, &route.replace("{name}", name), FORM, b""));
    }
    for (route, queries) in READS {
        queries
            .iter()
            .for_each(|it| refused("GET", &format!("{}?{it}", address(route)), FORM, b""));
        refused("PUT", &address(route), FORM, b"x");
    }
    let long = format!("message={}", "x".repeat(5000));
    for route in FORMS.iter().map(|route| address(route)) {
        for (kind, body) in [
            (FORM, "revison=v1"),
            (FORM, "message=a&message=b"),
            ("application/json", "{"),
            ("text/plain", "x"),
        ] {
            refused("POST", &route, kind, body.as_bytes());
        }
        refused("POST", &format!("{route}?revision=v1"), FORM, b"");
        for body in ["revision=", "expect=x", &long].iter().filter(|_| route != "/api/reload") {
            refused("POST", &route, FORM, body.as_bytes());
        }
    }
    let zip = site.zip(&site.home.package("other"));
    let whole = multipart("a.zip", &zip, &[]);
    for route in UPLOADS {
        refused("POST", route, "application/zip", &zip);
        refused("POST", route, "multipart/form-data", &whole);
        refused("POST", route, MULTIPART, b"");
        refused("POST", route, MULTIPART, b"--cut-here--\r\n");
        refused("POST", route, MULTIPART, &whole[..whole.len() - 20]);
        for field in [("force", "perhaps"), ("package", "again"), ("url", "x"), ("path", "../x")] {
            refused("POST", route, MULTIPART, &multipart("a.zip", &zip, &[field]));
        }
    }
    assert!((site.home.log(), files_in(&site.home.profile().join("skills"))) == before);
}
