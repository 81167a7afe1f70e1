//! Chats that end with no answer, each for a cause of its own.

use std::net::{Ipv4Addr, SocketAddr};

use rustix::net::{AddressFamily, SocketType, bind, getsockname, socket};
use rustix::process::Signal;
use serde_json::json;

use super::model::{Model, Step, delta, events, finished, say, status};
use crate::support::{Run, TestHome};

#[track_caller]
fn assert_fails(run: &Run, code: &str) {
    assert_eq!(run.exits(1).json()["error"]["code"], code, "{}", run.stdout);
}

#[test]
fn what_is_no_message_reaches_no_model() {
    let (home, model) = (TestHome::new(), Model::new());
    for (code, input) in [
        ("empty_message", b" \n".to_vec()),
        ("not_text", b"caf\xe9".to_vec()),
        ("message_too_large", vec![b'x'; (1 << 20) + 1]),
        ("nothing_to_review", b"/review".to_vec()),
    ] {
        let input = fs_err::File::open(home.write("input", input)).unwrap().into_parts().0;

        assert_fails(&model.serve(model.command(&home, &["--json"]).stdin(input), []).0, code);
    }
    let (run, _) = model.chat(&home, &["--json", "--tools=web", "-p", "hi"], []);
    assert_eq!(run.exits(2).json()["error"]["code"], "unknown_tool");
}

#[test]
fn the_start_of_two_conversations_resumes_neither() {
    let home = TestHome::new();
    for id in ["ab0000000001", "ab0000000002"] {
        let folder = home.profile().join("conversations").join(id);
        fs_err::create_dir_all(&folder).unwrap();
        fs_err::write(folder.join("transcript.jsonl"), "").unwrap();
    }

    assert_fails(
        &home.run(["--json", "chat", "--resume=ab", "-p", "hi"]),
        "ambiguous_conversation",
    );
}

#[test]
fn a_server_that_does_not_listen_is_named() {
    // Bound, so that no other test's server can take the port.
    let closed = socket(AddressFamily::INET, SocketType::STREAM, None).unwrap();
    bind(&closed, &SocketAddr::from((Ipv4Addr::LOCALHOST, 0))).unwrap();
    let address = SocketAddr::try_from(getsockname(&closed).unwrap()).unwrap();
    let typed = format!("--json chat --model=m --base-url=http://{address}/v1 -p hi");

    let run = TestHome::new().run(typed.split(' '));

    assert_fails(&run, "model_unreachable");
    assert!(run.stdout.contains(&address.to_string()));
}

#[test]
fn an_answer_or_a_review_that_does_not_end_well_is_a_failure() {
    let (home, model) = (TestHome::new(), Model::new());
    let half = || delta(json!({ "content": "Half" }));
    let ask = |script: Vec<Step<'_>>| model.chat(&home, &["--json", "-p", "hi"], script).0;

    assert_fails(&ask(vec![finished(vec![half()], "length")]), "incomplete_answer");
    assert_fails(&ask(vec![Step::Signal(Signal::INT)]), "interrupted");
    let retried = (0..3).map(|_| status(500, "oops"));
    assert_fails(&ask(retried.chain([events([half()], "")]).collect()), "answer_broken_off");

    ask(vec![say("ok")]).success();
    let review = ["--json", "--resume=last", "-p", "/review"];
    assert_fails(&model.chat(&home, &review, [status(400, "no")]).0, "review_unfinished");
}
