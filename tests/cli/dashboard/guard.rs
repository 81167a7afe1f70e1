//! Signing in.

use super::http::Site;

#[test]
fn the_link_sets_a_cookie_that_reads_and_is_not_the_token() {
    let site = Site::with_notes();

    let (home, cookie) = site.sign_in();

    let link = site.follow_link();
    assert_eq!(
        link.header("set-cookie"),
        format!("{cookie}; Path={home}/; HttpOnly; SameSite=Lax")
    );
    assert_eq!(link.header("referrer-policy"), "no-referrer");
    assert!(!cookie.contains(&site.gateway.token) && !site.gateway.token.contains(&home[1..]));
    let cookies = format!("anyy=1; {cookie}; more=2");
    let listed = site.ask("GET", &format!("{home}/api/skills"), &[("Cookie", &cookies)], b"");
    assert_eq!(listed.is(200).json()["skills"][0]["name"], "notes");
    let as_token = format!("Bearer {}", cookie.split_once('=').unwrap().1);
    site.ask("POST", &format!("{home}/api/reload"), &[("Authorization", &as_token)], b"").is(401);
}

#[test]
fn each_gateway_has_a_path_and_a_cookie_of_its_own() {
    let (one, other) = (Site::new(), Site::new());
    let [(home, cookie), (other_home, other_cookie)] = [one.sign_in(), other.sign_in()];
    let ask = |home, cookie| one.ask("GET", &format!("{home}/"), &[("Cookie", cookie)], b"").status;

    assert_eq!(ask(&home, &cookie), 200);
    assert_eq!([ask(&home, &other_cookie), ask(&other_home, &cookie)], [401, 401]);
}

#[test]
fn a_page_on_another_port_cannot_embed_what_the_cookie_reads() {
    let site = Site::with_notes();
    let (home, cookie) = site.sign_in();
    let ask = |from, into| {
        let headers = [("Cookie", &*cookie), ("Sec-Fetch-Site", from), ("Sec-Fetch-Dest", into)];
        site.ask("GET", &format!("{home}/api/skills"), &headers, b"").status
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
