//! Choosing a model, each wire format, and what goes wrong on the wire.

use serde_json::{Value, json};

use super::model::{Model, Step, call, delta, events, finished, say, status, stream};
use super::{addition, configure, stored, with_notes};
use crate::support::{Run, TestHome};

const KEY: &str = "sk-0123456789abcdefghij";

#[test]
fn a_missing_or_mistaken_choice_says_how_to_choose() {
    let home = TestHome::new();
    let refused = |code, flags: &str| {
        home.refuses(code, ["chat", "-p", "hi"].into_iter().chain(flags.split_whitespace()))
    };

    assert!(refused("no_model", "").contains("`--model NAME`"));
    assert!(refused("unknown_model", "--model=llama3").contains("`ollama::`"));
    refused("unknown_model", "--model=acme::x");
    assert!(refused("no_key", "--model=claude-x").contains("ANTHROPIC_API_KEY"));
    refused("invalid_base_url", "--model=m --base-url=localhost:1");
    assert!(
        !refused("invalid_base_url", "--model=m --base-url=http://a:pw@localhost").contains("pw")
    );
    refused("no_such_conversation", "--resume=../x");
    for (text, cause) in [
        ("[model]\nnmae = 'x'", "line 2: `nmae` is none of"),
        ("model = 'x'", "line 1: `model` is a table"),
        ("[model]\napi_key = 'x'", "environment variable"),
        ("[review]\n\nmax_steps = 0", "line 3: `max_steps` takes a number from 1"),
        ("[model]\nname = 'ollama::x'\n[review]\ntoolsets = ['web']", "\"web\", which is no tool"),
    ] {
        configure(&home, text);
        assert!(refused("invalid_config", "").contains(cause), "{text}");
    }
    assert_eq!(home.json(["skills", "list"])["notices"], Value::Null, "only a chat minds");
}

#[test]
fn the_model_comes_from_config_toml_and_piped_input_is_one_message() {
    let (home, model) = with_notes();
    configure(
        &home,
        &format!("\u{feff}[model]\r\nname = 'my-max'\r\nbase_url = '{}/'\r\n", model.url),
    );
    home.write("input", "\u{feff}/skill:notes one\r\ntwo\r\n");
    let mut command = home.command(["chat"]);
    command.stdin(fs_err::File::open(home.work().join("input")).unwrap().into_parts().0);

    let (run, requests) = model.serve(&mut command, [say("ok")]);

    assert_eq!(run.success().stdout, "ok\n");
    assert!(requests[0].head.starts_with("post /v1/chat/completions "));
    assert_eq!(requests[0].body["model"], "my-max");
    assert_eq!(requests[0].body["reasoning_effort"], Value::Null);
    assert!(requests[0].last("user").ends_with("</skill>\n\none\ntwo"));
}

#[test]
fn a_429_a_500_and_a_cut_stream_are_tried_again_and_leave_no_trace_in_the_answer() {
    let (home, model) = with_notes();
    let cut = events([delta(json!({ "content": "Half an ans" }))], "");
    let script = [cut, status(429, "slow down"), status(500, "oops"), say("Whole.")];

    let (run, requests) = model.chat(&home, &["-p", "hi"], script);

    assert_eq!(run.success().stdout, "Whole.\n");
    assert!(requests.iter().all(|it| it.body == requests[0].body));
    assert!(run.stderr.contains("answered 429: slow down; asking again"));
    assert!(!stored(&home).contains("Half"));
}

#[test]
fn retries_are_bounded_and_a_change_before_the_failure_is_owned_up_to() {
    let (home, model) = with_notes();
    let failures = (0..4).map(|_| status(500, "oops"));
    let script = [call("skill_manage", addition("More."))].into_iter().chain(failures);

    let (run, _) = model.chat(&home, &["--json", "-p", "hi"], script);

    assert_eq!(run.exits(3).json()["error"]["code"], "model_error");
    assert_eq!(home.revisions("notes").len(), 2);
}

#[test]
fn a_call_in_a_stream_that_is_cut_or_out_of_tokens_never_runs() {
    let (home, model) = with_notes();
    let function = json!({ "name": "skill_manage", "arguments": addition("More.").to_string() });
    let start = delta(json!({ "tool_calls": [{ "index": 0, "id": "a", "function": function }] }));
    let script = [events([start.clone()], ""), finished(vec![start], "length")];

    let (run, _) = model.chat(&home, &["-p", "hi"], script);

    assert!(run.exits(1).stderr.contains("stopped before the end of its answer (length)"));
    assert_eq!((run.stdout.as_str(), home.revisions("notes").len()), ("", 1));
}

#[test]
fn each_call_runs_once_however_a_compatible_server_numbers_it() {
    let (home, model) = with_notes();
    home.write("a", "Apples");
    home.write("b", "Bananas");
    for pair in [
        json!([[null, "x"], [null, "y"]]),
        json!([[null, ""], [null, ""]]),
        json!([[0, "x"], [0, "y"]]),
        json!([[1, "x"], [u32::MAX, "y"]]),
    ] {
        let pieces = [(&pair[0], "a"), (&pair[1], "b")].into_iter().flat_map(|(call, path)| {
            let start = json!({ "name": "read", "arguments": "{\"path\":" });
            let rest = json!({ "arguments": format!("{path:?}}}") });
            [
                json!({ "index": call[0], "id": call[1], "function": start }),
                json!({ "index": call[0], "function": rest }),
            ]
        });
        let deltas = pieces.map(|it| delta(json!({ "tool_calls": [it] }))).collect();

        let (_, requests) = model.chat(&home, &["-p", "hi"], [finished(deltas, "stop"), say("ok")]);

        assert_eq!(requests[1].said_by("tool"), ["Apples", "Bananas"], "{pair}");
    }
}

#[test]
fn a_finish_reason_ends_a_reply_unless_it_is_an_error_and_done_alone_is_no_reply() {
    let (home, model) = with_notes();
    let failed = finished(vec![delta(json!({ "content": "Half" }))], "error");
    let whole =
        json!({ "choices": [{ "delta": { "content": "Whole." }, "finish_reason": "stop" }] });
    let script = [failed, stream("data: [DONE]\n\n"), events([whole], "")];

    let (run, _) = model.chat(&home, &["-p", "hi"], script);

    assert_eq!(run.success().stdout, "Whole.\n");
}

#[test]
fn a_user_whose_key_is_held_back_is_told_what_to_set() {
    let (home, model) = with_notes();
    // This reaches the scripted model, but is no loopback address.
    let url = model.url.replace("127.0.0.1", "0.0.0.0");
    let ask = |variable, step| {
        let mut command = home.command(["chat", "--model=m", "--base-url", &url, "-p", "hi"]);
        command.envs([("NO_PROXY", "0.0.0.0"), ("no_proxy", "0.0.0.0"), (variable, KEY)]);
        model.serve(&mut command, [step])
    };
    let advice = "if this server needs a key, run `export ANYY_API_KEY=...`";

    let (refused, requests) = ask("OPENAI_API_KEY", status(401, "no"));
    let (served, with_key) = ask("ANYY_API_KEY", say("ok"));

    let notice = format!("note: OPENAI_API_KEY is not sent to {url}; {advice}\n");
    assert!(refused.exits(1).stderr.starts_with(&notice), "{}", refused.stderr);
    assert!(refused.stderr.contains(&format!("hint: {advice}")));
    assert!(!requests[0].head.contains(KEY) && with_key[0].head.contains(KEY));
    assert!(!served.success().stderr.contains("note:"));
}

#[test]
fn a_silent_model_is_given_up_on() {
    let (home, model) = with_notes();
    configure(&home, "[model]\ntimeout_seconds = 1");

    // The model listens, and serves nobody.
    let run = Run::from(model.command(&home, &["--json", "-p", "hi"]).output().unwrap());

    assert_eq!(run.exits(1).json()["error"]["code"], "model_timeout");
}

#[test]
fn a_key_is_sent_only_in_its_own_wire_format_follows_no_redirect_and_is_never_printed() {
    let (home, model) = with_notes();
    let ask = |variable, step| {
        let mut command = model.command(&home, &["-p", "hi"]);
        model.serve(command.env(variable, format!("{KEY}\r\n")), [step])
    };

    let (run, requests) = ask("OPENAI_API_KEY", status(401, &format!("bad key {KEY}")));
    assert!(requests[0].head.contains(&format!("authorization: bearer {KEY}\r\n")));
    assert!(
        run.exits(1).stderr.contains("401: bad key [key]\nhint: check the key in OPENAI_API_KEY")
    );
    assert!(!ask("ANTHROPIC_API_KEY", say("ok")).1[0].head.contains(KEY));
    let redirect =
        format!("HTTP/1.1 307 Go\r\nlocation: {}/other\r\ncontent-length: 0\r\n\r\n", model.url);
    assert!(ask("ANYY_API_KEY", Step::Send(redirect)).0.exits(1).stderr.contains("answered 307"));
    assert!(!stored(&home).contains(KEY));
}

#[test]
fn the_key_for_one_server_goes_to_no_other_that_a_stored_conversation_or_review_names() {
    let ((home, old), new) = (with_notes(), Model::new());
    configure(&home, "[review]\nafter_tool_calls = 0");
    let (failed_review, _) = old.chat(&home, &["-p", "hi"], [say("ok"), status(400, "no")]);
    failed_review.success();
    configure(&home, &format!("[model]\nbase_url = '{}'", new.url));
    let mut resume = home.command(["chat", "--resume=last", "-p", "more"]);

    let (run, requests) = old.serve(resume.env("ANYY_API_KEY", KEY), [say("ok"), say("Nothing.")]);

    assert!(requests.iter().all(|it| !it.head.contains(KEY)));
    assert!(run.stderr.contains(&format!("send it ANYY_API_KEY, pass `--base-url {}`", old.url)));
}

#[test]
fn a_models_escape_sequences_are_inert_even_when_split() {
    let (home, model) = with_notes();
    let script = [super::read("\u{1b}]0;x\u{7}"), say("a\u{1b}[2J\u{9b}b\rc\r\nd")];

    let (run, _) = model.chat(&home, &["-p", "hi"], script);

    assert_eq!(run.success().stdout, "a\\x1b[2J\\u{9b}b\\x0dc\nd\n");
    assert!(!run.stderr.contains('\u{1b}') && run.stderr.contains("\\x1b]0;x"));
}

/// Streams the call cut short, then whole, then the answer. Returns the last request's head and
/// body.
fn exchange(name: &str, variable: &str, call: &[Value], answer: &[Value]) -> (String, Value) {
    let (home, model) = (TestHome::new(), Model::new());
    home.write("a.txt", "Apples");
    let send = |lines: &[Value]| match name {
        "ollama::m" => stream(&lines.iter().map(|line| format!("{line}\n")).collect::<String>()),
        _ => events(lines.to_vec(), ""),
    };
    let script = [send(&call[..call.len() - 1]), send(call), send(answer)];
    let mut command = model.command(&home, &["--model", name, "-p", "hi"]);

    let (run, mut requests) = model.serve(command.env(variable, KEY), script);

    assert_eq!(run.success().stdout, "Fruit.\n");
    assert_eq!(requests[0].body, requests[1].body, "a cut stream passed for a reply");
    let last = requests.remove(2);
    (last.head, last.body)
}

#[test]
fn anthropics_format_carries_a_tool_call_and_its_thinking() {
    let block = |start: Value, delta: Value| {
        [
            json!({ "type": "content_block_start", "content_block": start }),
            json!({ "type": "content_block_delta", "delta": delta }),
            json!({ "type": "content_block_stop" }),
        ]
    };
    let end = |reason| {
        let delta = json!({ "type": "message_delta", "delta": { "stop_reason": reason } });
        [delta, json!({ "type": "message_stop" })]
    };
    let thinking =
        block(json!({ "type": "thinking", "thinking": "Hm" }), json!({ "signature": "SIG" }));
    let start = json!({ "type": "tool_use", "id": "toolu_1", "name": "read" });
    let call = block(start, json!({ "partial_json": "{\"path\": \"a.txt\"}" }));
    let answer = block(json!({ "type": "text" }), json!({ "text": "Fruit." }));

    let call = [&thinking[..], &call, &end("tool_use")].concat();
    let answer = [&answer[..], &end("end_turn")].concat();
    let (head, body) = exchange("anthropic::claude-x", "ANTHROPIC_API_KEY", &call, &answer);

    assert!(head.starts_with("post /v1/messages ") && head.contains(&format!("x-api-key: {KEY}")));
    let thought = json!({ "type": "thinking", "thinking": "Hm", "signature": "SIG" });
    assert_eq!(body["messages"][1]["content"][0], thought);
    let result = &body["messages"][2]["content"][0];
    assert_eq!((&result["tool_use_id"], &result["content"]), (&json!("toolu_1"), &json!("Apples")));
}

#[test]
fn geminis_format_carries_a_tool_call_and_its_thought_signature() {
    let part = |part: Value| json!({ "candidates": [{ "content": { "parts": [part] } }] });
    let end = json!({ "candidates": [{ "finishReason": "STOP" }] });
    let function = json!({ "name": "read", "args": { "path": "a.txt" } });
    let call = json!({ "functionCall": function, "thoughtSignature": "SIG" });

    let (calling, answer) =
        ([part(call.clone()), end.clone()], [part(json!({ "text": "Fruit." })), end]);
    let (head, body) = exchange("gemini::gemini-3-x", "GEMINI_API_KEY", &calling, &answer);

    assert!(head.starts_with("post /v1/models/gemini-3-x:streamgeneratecontent?alt=sse "));
    assert!(head.contains(&format!("x-goog-api-key: {KEY}")));
    assert_eq!(body["contents"][1]["parts"], json!([call]));
    assert_eq!(
        body["contents"][2]["parts"][0]["functionResponse"]["response"]["content"],
        "Apples"
    );
}

#[test]
fn ollamas_format_carries_a_tool_call() {
    let calls = json!([{ "function": { "name": "read", "arguments": { "path": "a.txt" } } }]);
    let end = json!({ "done": true });
    let call = [json!({ "message": { "tool_calls": calls } }), end.clone()];
    let answer = [json!({ "message": { "content": "Fruit." } }), end];

    let (head, body) = exchange("ollama::m", "OPENAI_API_KEY", &call, &answer);

    assert!(head.starts_with("post /v1/api/chat ") && !head.contains(KEY));
    assert_eq!(body["messages"][2]["tool_calls"], calls);
    assert_eq!(body["messages"][3], json!({ "role": "tool", "content": "Apples" }));
}

#[test]
fn openais_responses_format_carries_a_tool_call() {
    let arguments = "{\"path\":\"a.txt\"}";
    let item =
        json!({ "type": "function_call", "call_id": "c1", "name": "read", "arguments": arguments });
    let response = json!({ "id": "r", "status": "completed", "model": "gpt-5", "output": [] });
    let end = json!({ "type": "response.completed", "response": response });
    let call = [json!({ "type": "response.output_item.done", "item": item }), end.clone()];
    let answer = [json!({ "type": "response.output_text.delta", "delta": "Fruit." }), end];

    let (head, body) = exchange("openai_resp::gpt-5", "OPENAI_API_KEY", &call, &answer);

    assert!(head.starts_with("post /v1/responses "));
    let result = json!({ "type": "function_call_output", "call_id": "c1", "output": "Apples" });
    assert_eq!(body["input"].as_array().unwrap().last(), Some(&result));
}
