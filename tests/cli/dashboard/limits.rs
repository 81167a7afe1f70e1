//! Requests that are too large, too slow, or never end.

use std::io::{BufRead, BufReader, Read, Write};

use super::http::{MULTIPART, Site, multipart, status_line};
use crate::support::noise;

const LIMIT: usize = 10 << 20;

fn chunk(bytes: &[u8]) -> Vec<u8> {
    [format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat()
}

#[test]
fn a_request_of_exactly_the_limit_installs_and_one_byte_more_does_not() {
    let site = Site::new();
    let zip = site.zip(&site.home.package("notes").file("data", noise(1, 3 << 20)));
    let padded = |size: usize| {
        let room = size - multipart("notes.zip", &zip, &[("message", "")]).len();
        multipart("notes.zip", &zip, &[("message", &" ".repeat(room))])
    };

    site.post("/api/skills", MULTIPART, padded(LIMIT + 1)).refuses(413, "request_too_large");
    assert!(site.home.names().is_empty());

    site.post("/api/skills", MULTIPART, padded(LIMIT)).is(200);
    assert_eq!(site.home.names(), ["notes"]);
}

#[test]
fn a_length_past_the_limit_is_refused_before_any_of_the_body_is_sent() {
    let site = Site::new();

    let stream = site.begin("POST /api/skills", &format!("Content-Length: {}\r\n", LIMIT + 1));

    assert!(status_line(&stream).contains("413"));
}

#[test]
fn a_chunked_request_is_refused_as_soon_as_it_passes_the_limit() {
    let site = Site::new();
    let mut stream = site.begin("POST /api/skills", "Transfer-Encoding: chunked\r\n");

    stream.write_all(&[chunk(&vec![0; LIMIT]), chunk(b"x")].concat()).unwrap();

    assert!(status_line(&stream).contains("413"));
}

#[test]
fn the_refusal_reaches_a_client_that_reads_only_once_it_has_sent_everything() {
    let site = Site::new();
    let body = chunk(&vec![0; 4 * LIMIT]);
    for head in
        ["Transfer-Encoding: chunked\r\n".into(), format!("Content-Length: {}\r\n", body.len())]
    {
        let mut stream = site.begin("POST /api/skills", &head);

        stream.write_all(&body).unwrap();

        assert!(status_line(&stream).contains("413"));
    }
}

#[test]
fn a_chunked_package_installs() {
    let site = Site::new();
    let body = multipart("notes.zip", &site.zip(&site.home.package("notes")), &[]);
    let head = format!("Transfer-Encoding: chunked\r\nContent-Type: {MULTIPART}\r\n");
    let mut stream = site.begin("POST /api/skills", &head);

    body.chunks(100).chain([&[][..]]).for_each(|it| stream.write_all(&chunk(it)).unwrap());

    assert!(status_line(&stream).contains("200"));
    assert_eq!(site.home.names(), ["notes"]);
}

#[test]
#[ignore = "slow: waits out the 30 s that a body may take"]
fn slow_clients_hold_up_nobody_and_are_dropped() {
    let site = Site::new();
    let (silent, mut half_a_head) = (site.connect(), site.connect());
    half_a_head.write_all(b"GET / HTTP/1.1\r\nHost: ").unwrap();
    let no_bodies = [(); 20].map(|()| site.begin("POST /api/skills", "Content-Length: 100\r\n"));

    site.page("/");

    for mut stream in [silent, half_a_head] {
        stream.read_to_end(&mut vec![]).unwrap();
    }
    for stream in no_bodies {
        let mut reply = BufReader::new(stream).split(b'}');
        let reply = String::from_utf8(reply.next().unwrap().unwrap()).unwrap();
        assert!(reply.contains(" 408 ") && reply.contains("\"request_timeout\""), "{reply}");
    }
}

#[test]
fn an_event_stream_tells_of_each_change_and_ends_with_the_gateway() {
    let mut site = Site::with_notes();
    let lines = BufReader::new(site.begin("GET /api/events", "")).lines().map_while(Result::ok);
    let mut events = lines.filter(|line| line.starts_with("data:"));
    let first = events.next().unwrap();
    assert!(site.page("/").contains(&format!("data-edition=\"{}\"", &first["data: ".len()..])));

    site.home.run(["skills", "disable", "notes"]).success();
    assert_ne!(events.next().unwrap(), first);

    let _uploading = site.begin("POST /api/skills", "Content-Length: 100\r\n");
    site.home.run(["gateway", "stop"]).success();
    assert_eq!(events.next(), None);
    assert!(site.gateway.process.wait().unwrap().success());
}
