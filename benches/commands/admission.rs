//! A whole `chat -p` against a model that answers at once, so that what is timed is admission:
//! the catalog, the `/skill:` text, their record, and the request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use fastrand::Rng;

use crate::measure::{Contender, compare, run};
use crate::skill::SIZES;
use crate::workspace::Workspace;

const ROUNDS: usize = 21;
const ANSWER: &str = "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n\
    data: {\"choices\":[{\"delta\":{\"content\":\"ok\"},\"finish_reason\":\"stop\"}]}\n\n\
    data: [DONE]\n\n";

pub(crate) fn admission(rng: &mut Rng) {
    let (url, requests) = instant_model();
    for count in [10, 1000] {
        let home = Workspace::new();
        home.fill(rng, count, |_| SIZES[0]);
        let time = |work: &str| {
            let chat = ["chat", "--model=m", "--base-url", &url, "-p", "/skill:skill-0 Go"];
            let ours = Contender::new("anyy", |_| vec![home.anyy(chat)]);
            compare(work, &format!("{count} skills"), ROUNDS, ours, vec![]);
            let request = String::from_utf8(requests.try_iter().last().unwrap()).unwrap();
            assert_eq!(request.matches("<name>skill-").count(), count);
            assert!(request.contains("<skill name="));
        };
        time("Admit and answer a `/skill:` message");
        run(home.anyy(["gateway", "start", "--port=0"]));
        time("Admit and answer a `/skill:` message, resident");
        run(home.anyy(["gateway", "stop"]));
    }
}

/// Its base URL, and the body of each request.
fn instant_model() -> (String, Receiver<Vec<u8>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let head = stream.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty());
            let length =
                head.filter_map(|it| it.strip_prefix("content-length: ")?.parse().ok()).last();
            let mut body = vec![0; length.unwrap()];
            stream.read_exact(&mut body).unwrap();
            sender.send(body).unwrap();
            stream.get_mut().write_all(ANSWER.as_bytes()).unwrap();
        }
    });
    (url, requests)
}
