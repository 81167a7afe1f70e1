//! `codemode`: a script in QuickJS, whose only way out is the selected tools.
//!
//! The engine has a thread of its own and asks this one for each call, so the time limit holds
//! even while the engine is in native code that no interrupt reaches.

use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use rquickjs::convert::Coerced;
use rquickjs::function::{Opt, Rest};
use rquickjs::{CaughtError, Context, Ctx, Exception, Function, Object, Promise, Runtime};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Answered;
use super::clip::Clip;
use crate::turn::Turn;
use crate::{Selection, Tool};

const DEFAULT_SECONDS: u64 = 10;
const MAX_SECONDS: u64 = 60;
const MAX_MEMORY_BYTES: usize = 64 << 20;
const MAX_STACK_BYTES: usize = 1 << 20;
const MAX_CALLS: usize = 100;
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

pub(super) fn description(selection: &Selection) -> String {
    let mut text = String::from(
        "Run JavaScript, as the body of an async function. You get what it logs with console.log \
         and what it returns. It has no files, network or modules, only these functions, which \
         take one object, give text (skill_manage gives an object), and throw if they fail:",
    );
    for tool in selection.in_scripts() {
        text += &format!("\n\ntools.{}(arguments): ", tool.name());
        if selection.direct().any(|it| it == tool) {
            text += "the tool of that name.";
        } else {
            let (description, schema) = super::describe(tool, selection);
            text += &format!("{description}\nArguments: {schema}");
        }
    }
    text
}

pub(super) fn schema() -> Value {
    let properties = json!({
        "code": { "type": "string", "description": "Such as: return tools.read({path: \"a.md\"})" },
        "timeout": { "type": "integer", "description": "Seconds: 10 by default, at most 60." },
    });
    json!({ "type": "object", "properties": properties, "required": ["code"] })
}

#[derive(Deserialize)]
pub(super) struct Arguments {
    code: String,
    timeout: Option<u64>,
}

enum FromScript {
    Log(String),
    Call(Tool, Value, SyncSender<Answered>),
    End(Answered),
}

impl Turn<'_> {
    pub(super) fn codemode(&mut self, Arguments { code, timeout }: Arguments) -> Answered {
        let tools: Vec<Tool> = self.admission.selection.in_scripts().collect();
        let (sender, script) = mpsc::sync_channel(64);
        let stop = self.cancel.child_token();
        let _stops_on_return = stop.clone().drop_guard();
        let engine = std::thread::Builder::new().stack_size(8 * MAX_STACK_BYTES).spawn(move || {
            let result = run(&code, &tools, &sender, move || stop.is_cancelled());
            let _ = sender.send(FromScript::End(result));
        });
        engine.map_err(|error| format!("cannot start the script: {error}"))?;

        let seconds = timeout.filter(|&it| it > 0).unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
        let mut deadline = Instant::now() + Duration::from_secs(seconds);
        let (mut output, mut calls) = (Clip::default(), 0);
        let cause = loop {
            let event = script.recv_timeout(BETWEEN_LOOKS);
            match event {
                _ if self.cancel.is_cancelled() => break "the user interrupted the script".into(),
                Ok(FromScript::End(Ok(value))) => {
                    output.push(value.as_bytes());
                    return Ok(output.finish(""));
                }
                Ok(FromScript::End(Err(cause))) => break format!("the script threw {cause:.2000}"),
                _ if Instant::now() > deadline => {
                    break format!("the script ran for more than {seconds} s");
                }
                Ok(FromScript::Log(line)) => output.push(line.as_bytes()),
                Ok(FromScript::Call(..)) if calls == MAX_CALLS => {
                    break format!("the script made more than {MAX_CALLS} tool calls");
                }
                Ok(FromScript::Call(tool, arguments, answer)) => {
                    let start = Instant::now();
                    let _ = answer.send(self.call(tool, arguments));
                    // A tool has its own limit, and a question waits for a person.
                    deadline += start.elapsed();
                    calls += 1;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break "the script's engine failed".into(),
            }
        };
        Err(format!("{cause}\n{}", output.finish("")))
    }
}

fn run(
    code: &str,
    tools: &[Tool],
    host: &SyncSender<FromScript>,
    must_stop: impl FnMut() -> bool + 'static,
) -> Answered {
    let runtime = Runtime::new().map_err(|error| error.to_string())?;
    runtime.set_memory_limit(MAX_MEMORY_BYTES);
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(must_stop)));
    let context = Context::full(&runtime).map_err(|error| error.to_string())?;
    context.with(|ctx| {
        evaluate(&ctx, code, tools, host).map_err(|error| {
            match CaughtError::from_error(&ctx, error) {
                CaughtError::Error(rquickjs::Error::WouldBlock) => "a promise never settled".into(),
                CaughtError::Error(error) => error.to_string(),
                CaughtError::Exception(thrown) => as_text(&ctx, thrown.into_value()),
                // The engine throws this when there is no room left even for an error.
                CaughtError::Value(thrown) if thrown.is_null() => "null (out of memory?)".into(),
                CaughtError::Value(thrown) => as_text(&ctx, thrown),
            }
        })
    })
}

fn evaluate<'js>(
    ctx: &Ctx<'js>,
    code: &str,
    tools: &[Tool],
    host: &SyncSender<FromScript>,
) -> rquickjs::Result<String> {
    let functions = Object::new(ctx.clone())?;
    for &tool in tools {
        let host = host.clone();
        let function = move |ctx: Ctx<'js>, arguments: Opt<rquickjs::Value<'js>>| {
            call(&ctx, &host, tool, arguments.0)
        };
        functions.set(tool.name(), Function::new(ctx.clone(), function)?)?;
    }
    let (console, host) = (Object::new(ctx.clone())?, host.clone());
    let log =
        Function::new(ctx.clone(), move |ctx: Ctx<'js>, values: Rest<rquickjs::Value<'js>>| {
            let words: Vec<String> = values.0.into_iter().map(|it| as_text(&ctx, it)).collect();
            let _ = host.send(FromScript::Log(words.join(" ") + "\n"));
        })?;
    for level in ["log", "info", "warn", "error"] {
        console.set(level, log.clone())?;
    }
    ctx.globals().set("tools", functions)?;
    ctx.globals().set("console", console)?;

    let promise: Promise<'js> = ctx.eval(format!("(async () => {{{code}\n}})()"))?;
    let value: rquickjs::Value<'js> = promise.finish()?;
    Ok(if value.is_undefined() { String::new() } else { as_text(ctx, value) })
}

fn call<'js>(
    ctx: &Ctx<'js>,
    host: &SyncSender<FromScript>,
    tool: Tool,
    arguments: Option<rquickjs::Value<'js>>,
) -> rquickjs::Result<rquickjs::Value<'js>> {
    let json = arguments.map(|it| ctx.json_stringify(it)).transpose()?.flatten();
    let json = json.map(|it| it.to_string()).transpose()?.unwrap_or_default();
    let (sender, answer) = mpsc::sync_channel(1);
    let _ =
        host.send(FromScript::Call(tool, serde_json::from_str(&json).unwrap_or_default(), sender));
    match answer.recv().unwrap_or_else(|_| Err("the script was stopped".into())) {
        Ok(json) if tool == Tool::SkillManage => ctx.json_parse(json),
        Ok(text) => Ok(rquickjs::String::from_str(ctx.clone(), &text)?.into_value()),
        Err(cause) => Err(Exception::throw_message(ctx, &cause)),
    }
}

/// Objects as JSON and all else as it prints, cut so that a queue of lines stays small.
fn as_text<'js>(ctx: &Ctx<'js>, value: rquickjs::Value<'js>) -> String {
    let is_data = value.is_object() && !value.is_error();
    let json = is_data.then(|| ctx.json_stringify(value.clone()).ok()??.to_string().ok()).flatten();
    let text = json.or_else(|| value.get::<Coerced<String>>().ok().map(|it| it.0));
    let (text, mut clip) = (text.as_deref().unwrap_or("[unprintable]"), Clip::default());
    clip.push(text.as_bytes());
    if text.is_empty() { String::new() } else { clip.finish("") }
}
