//! Signing in.

use super::http::Site;

#[test]
fn the_link_sets_a_cookie_that_reads_and_is_not_the_token() {
    let site = Site::with_notes();

    let signed_in = site.ask("GET", &format!("/?token={}", site.gateway.token), &[], b"").is(200);

    let set = signed_in.header("set-cookie");
    assert!(set.contains("HttpOnly") && set.contains("SameSite=Strict"), "{set}");
    assert!(!set.contains(&site.gateway.token));
    let cookies = format!("other=1; {}; more=2", site.cookie());
    let listed = site.ask("GET", "/api/skills", &[("Cookie", &cookies)], b"").is(200);
    assert_eq!(listed.json()["skills"][0]["name"], "notes");
    let as_token = format!("Bearer {}", site.cookie().split_once('=').unwrap().1);
    site.ask("POST", "/api/reload", &[("Authorization", &as_token)], b"").is(401);
}

#[test]
fn two_gateways_keep_their_cookies_apart() {
    let (one, other) = (Site::new(), Site::new());
    let cookies = [one.cookie(), other.cookie()];

    assert_ne!(cookies[0].split('=').next(), cookies[1].split('=').next());
    for site in [&one, &other] {
        site.ask("GET", "/", &[("Cookie", &cookies.join("; "))], b"").is(200);
    }
    one.ask("GET", "/", &[("Cookie", &cookies[1])], b"").is(401);
}

#[test]
fn a_page_on_another_port_cannot_embed_what_the_cookie_reads() {
    let site = Site::with_notes();
    let cookie = site.cookie();
    let ask = |from, into| {
        let headers = [("Cookie", &*cookie), ("Sec-Fetch-Site", from), ("Sec-Fetch-Dest", into)];
        site.ask("GET", "/api/skills", &headers, b"").status
    };

    assert_eq!([ask("same-site", "script"), ask("same-site", "iframe")], [403, 403]);
    assert_eq!([ask("same-origin", "empty"), ask("none", "document")], [200, 200]);
}

#[test]
fn only_this_machines_own_names_are_hosts() {
    let site = Site::new();
    let port = site.gateway.url.rsplit(':').next().unwrap();
    let ask = |host: &str| {
        let headers = [("Authorization", &*site.bearer()), ("Host", &host.replace("PORT", port))];
        site.ask("GET", "/", &headers, b"").status
    };

    assert_eq!(["localhost:PORT", "LocalHost:PORT", "127.0.0.1:PORT"].map(ask), [200; 3]);
    let others =
        ["localhost", "127.0.0.1:1", "localhost.example.com:PORT", "127.0.0.1.example.com:PORT"];
    assert_eq!(others.map(ask), [403; 4]);
}
