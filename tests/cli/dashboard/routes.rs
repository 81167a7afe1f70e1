//! A walk of every route.

use super::http::{FORM, MULTIPART, Site, multipart};
use super::route_list::{FORMS, READS, UPLOADS, every_route};
use crate::support::files_in;

const BAD_NAMES: &[&str] =
    &["nobody", "Notes", "..%2Fnotes", "notes-1.zip", "%2Fetc", "%ff", "%00", "a%20b"];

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
        assert_eq!(reply.header("referrer-policy"), "no-referrer");
        assert!(!reply.text.contains(&site.gateway.token), "{route} gives the token away");
        let page = reply.text.replacen("<base href=", "", 1);
        for attribute in ["href", "src", "action", "data-then"] {
            let leaves = |start| page.contains(&format!("{attribute}=\"{start}"));
            assert!(
                !leaves('/') && !leaves('#'),
                "{route} has an {attribute} that ignores its base"
            );
        }
    }
}

#[test]
fn no_route_answers_without_the_token_or_to_another_site() {
    let site = edited_notes();
    let (before, bearer, (home, cookie)) = (site.home.log(), site.bearer(), site.sign_in());
    let (short, wrong_cookie) = (&bearer[..bearer.len() - 1], &cookie[..cookie.len() - 1]);
    for (method, route) in every_route().chain([("GET", "/nothing"), ("DELETE", "/api/skills")]) {
        let (kind, body) = good_body(&site, method.replace("DELETE", "GET").as_str(), route);
        let ask_at = |path: &str, headers: &[(&str, &str)]| {
            site.ask(method, path, &[headers, &[("Content-Type", kind)]].concat(), &body)
        };
        let ask = |headers: &[(&str, &str)]| ask_at(&format!("{home}{}", address(route)), headers);
        for wrong in [
            ("X", "none"),
            ("Authorization", "Bearer"),
            ("Authorization", short),
            ("Cookie", wrong_cookie),
        ] {
            ask(&[wrong]).refuses(401, "unauthorized");
        }
        for query in ["", "?token="] {
            ask_at(&(address(route) + query), &[("Cookie", &cookie)]).refuses(401, "unauthorized");
        }
        let page = ask_at(&address(route), &[("Accept", "text/html")]).is(401).text;
        assert!(page.contains("anyy dashboard"), "{route}");
        assert!(!page.contains("notes") && !page.contains(&home), "{route}");
        for origin in ["http://127.0.0.1:1", "https://example.com", "null"] {
            ask(&[("Authorization", &bearer), ("Origin", origin)]).refuses(403, "wrong_origin");
        }
        ask(&[("Authorization", &bearer), ("Host", "example.com")]).refuses(403, "wrong_host");
        if method == "POST" {
            ask(&[("Cookie", &cookie), ("Origin", &site.gateway.url)]).refuses(401, "unauthorized");
            ask_at(&format!("{}?token={}", address(route), site.gateway.token), &[])
                .refuses(401, "unauthorized");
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

#[test]
fn an_address_or_a_method_that_has_no_route_is_refused_as_json() {
    let site = Site::new();

    site.get("/api/nothing").refuses(404, "not_found");
    site.get("/api/reload").refuses(405, "wrong_method");
}
