//! One streamed request to a model, tried again where that can help.

mod completion;
mod history;
mod route;
mod setback;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyy_library::Notice;
use futures_util::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{
    ChatOptions, ChatRequest, ChatStreamEvent, MessageContent, ReasoningEffort, StopReason,
    StreamEnd,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ModelSpec, ServiceTarget};
use parking_lot::Mutex;

use completion::Completion;
pub(crate) use history::messages;
pub use route::ModelChoice;
pub(crate) use route::OWN_KEY;
use route::Route;
use setback::{Setback, unreachable};

use crate::storage::Reply;
use crate::{CancellationToken, Environment, Error, Event, Host, Result};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A server that asks for a longer pause is not waited for.
const MAX_PAUSE: Duration = Duration::from_mins(1);
const MAX_REPLY_BYTES: usize = 4 << 20;
const ENDED_EARLY: &str = "the stream ended early";

pub(crate) struct Model {
    pub(crate) choice: ModelChoice,
    route: Route,
    timeout: Duration,
    client: genai::Client,
    runtime: tokio::runtime::Runtime,
}

impl Model {
    pub(crate) fn new(
        choice: ModelChoice,
        timeout: Duration,
        environment: &Environment,
    ) -> Result<Self> {
        let route = Route::new(&choice, environment)?;
        // It fails only if a provider is already installed.
        #[allow(deprecated, reason = "only for its lack of post-quantum algorithms")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would take along any key that is not in `Authorization`. No connection is
        // kept, since nothing would watch it between requests.
        let mut http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(30))
            .pool_max_idle_per_host(0);
        if route.url.scheme() == "http" {
            // Loading the system's certificates takes time, and fails where there are none.
            http = http.tls_certs_only([]);
        }
        if route::is_loopback(&route.url) {
            http = http.no_proxy();
        }
        let http = http.build().map_err(|error| unreachable(&route, &error))?;
        let client = genai::Client::builder().with_reqwest(http).build();
        let client = client.map_err(io::Error::other)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { choice, route, timeout, client, runtime })
    }

    pub(crate) fn server(&self) -> String {
        self.route.server()
    }

    /// Why a key that the user has set is not sent.
    pub(crate) fn key_notice(&self) -> Option<Notice> {
        let (variable, advice) = (self.route.withheld_key?, self.route.key_advice());
        let message = format!("{variable} is not sent to {}; {advice}", self.server());
        Some(Notice { code: "key_not_sent".into(), message })
    }

    pub(crate) fn ask(
        &self,
        request: &ChatRequest,
        host: &mut dyn Host,
        cancel: &CancellationToken,
    ) -> Result<Reply> {
        let asking = async {
            let mut retries = 0;
            let (content, reason) = loop {
                let Setback(cause, pause) = match self.stream(request.clone(), host).await {
                    Ok(end) => break end,
                    Err(setback) => setback,
                };
                let after = pause.unwrap_or(FIRST_PAUSE * 2u32.pow(retries));
                let may_pass = matches!(
                    cause,
                    Error::BrokenOff { .. } | Error::Rejected { status: 408 | 429 | 500.., .. }
                );
                if !may_pass || retries == RETRIES || after > MAX_PAUSE {
                    return Err(cause);
                }
                retries += 1;
                host.tell(Event::Retrying { cause: &cause, after });
                tokio::time::sleep(after).await;
            };
            let cut_short = reason.filter(|reason| match reason {
                StopReason::MaxTokens(_) | StopReason::ContentFilter(_) => true,
                // Elsewhere this is some server's own word for a normal end.
                StopReason::Other(_) => self.route.kind == AdapterKind::Gemini,
                _ => false,
            });
            Ok(history::reply(content, cut_short.map(|reason| reason.raw().to_owned())))
        };
        self.runtime.block_on(cancel.run_until_cancelled(asking)).ok_or(Error::Interrupted)?
    }

    async fn stream(
        &self,
        request: ChatRequest,
        host: &mut dyn Host,
    ) -> Result<(MessageContent, Option<StopReason>), Setback> {
        let Route { kind, name, url, key, .. } = &self.route;
        let target = ModelSpec::Target(ServiceTarget {
            endpoint: Endpoint::from_owned(url.as_str()),
            // `genai` insists on a key, and a server that needs none ignores it.
            auth: AuthData::from_single(key.as_deref().unwrap_or("none")),
            model: ModelIden::new(*kind, name.as_str()),
        });
        let (completion, mut options) = (Arc::<Mutex<Completion>>::default(), self.options());
        if *kind == AdapterKind::OpenAI {
            let completion = completion.clone();
            options = options.with_raw_frame_fn(move |_, frame| {
                completion.lock().add(&frame.json().unwrap_or_default());
            });
        }
        let response = self.client.exec_chat_stream(target, request, Some(&options)).await;
        let mut stream = response.map_err(|error| self.setback(&error))?.stream;
        let (mut text, mut size) = (String::new(), 0);
        let end = loop {
            let event = stream.next().await.transpose().map_err(|error| self.setback(&error))?;
            let mut call_size = 0;
            match &event {
                Some(ChatStreamEvent::Chunk(chunk)) => {
                    text += &chunk.content;
                    host.tell(Event::Text(&chunk.content));
                }
                Some(ChatStreamEvent::ReasoningChunk(chunk)) => size += chunk.content.len(),
                // Each holds all of its call so far.
                Some(ChatStreamEvent::ToolCallChunk(chunk)) => {
                    call_size = chunk.tool_call.fn_arguments.as_str().map_or(0, str::len);
                    size += 1;
                }
                _ => {}
            }
            if text.len() + size + call_size.max(completion.lock().size) > MAX_REPLY_BYTES {
                return Err(Setback(Error::Incomplete("it is larger than 4 MiB".into()), None));
            }
            match event {
                Some(ChatStreamEvent::End(end)) => break Some(end),
                None => break None,
                Some(_) => {}
            }
        };
        let reply = match end {
            _ if *kind == AdapterKind::OpenAI => {
                std::mem::take(&mut *completion.lock()).finish(text, end.is_some())
            }
            Some(end) if self.is_real(&end) => {
                Ok((end.captured_content.unwrap_or_default(), end.captured_stop_reason))
            }
            _ => Err(ENDED_EARLY),
        };
        reply.map_err(|cause| Setback(self.broken_off(cause), None))
    }

    /// For some wire formats, `genai` reports an end when the connection merely closes.
    fn is_real(&self, end: &StreamEnd) -> bool {
        match self.route.kind {
            AdapterKind::Anthropic => true,
            // Only its last line brings the usage, and older servers give no reason.
            AdapterKind::Ollama => end.captured_usage.is_some(),
            _ => end.captured_stop_reason.is_some(),
        }
    }

    fn options(&self) -> ChatOptions {
        let kind = self.route.kind;
        let options = ChatOptions::default()
            .with_capture_content(kind != AdapterKind::OpenAI)
            .with_capture_tool_calls(kind != AdapterKind::OpenAI)
            .with_capture_usage(kind == AdapterKind::Ollama)
            // Anthropic wants its thinking back with a tool's result.
            .with_capture_reasoning_content(kind == AdapterKind::Anthropic)
            .with_stream_header_timeout(self.timeout)
            .with_stream_read_timeout(self.timeout);
        if kind == AdapterKind::OpenAI && !self.route.is_providers_own {
            // This is not sent. It stops `genai` from taking the end of `my-model-max` for an effort.
            return options.with_reasoning_effort(ReasoningEffort::Budget(0));
        }
        options
    }
}
