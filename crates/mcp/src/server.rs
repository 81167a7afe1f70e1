//! From each of the protocol's methods to the function that answers it.

use std::sync::{Arc, OnceLock};

use anyy_library::{Client, Refusal};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    GetSkillRequestParams, GetSkillResult, Implementation, InitializeRequestParams,
    InitializeResult, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig, SubscribeRequestParams,
    SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use crate::watch::Watch;
use crate::{prompts, resources, tool};

const INSTRUCTIONS: &str = "\
The user's library of agent skills. Each skill is listed as a resource, and its files are read at \
skill://NAME/SKILL.md and skill://NAME/PATH. Read a skill when its description fits the task.";

type Answer<T> = Result<T, ErrorData>;
type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;

pub(crate) struct Server {
    client: Client,
    read_only: bool,
    /// Ends the subscriptions.
    hung_up: CancellationToken,
    /// Each piece of work that has been asked for and is not yet done holds a receiver.
    in_hand: watch::Sender<()>,
    /// Calls of the tool take effect in the order in which they came.
    turn: Mutex<()>,
    /// For a client that began with `initialize`, and so is always listening.
    session: OnceLock<Arc<Mutex<Watch>>>,
    /// Begun before their subscriptions are acknowledged, so that no change after that is missed.
    unclaimed: parking_lot::Mutex<Vec<Watch>>,
}

impl Server {
    pub(crate) fn new(
        client: Client,
        read_only: bool,
        hung_up: CancellationToken,
        in_hand: watch::Sender<()>,
    ) -> Self {
        let (turn, session, unclaimed) = Default::default();
        Self { client, read_only, hung_up, in_hand, turn, session, unclaimed }
    }

    /// The library blocks, on locks and on the disk.
    async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Client) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        let (client, _in_hand) = (self.client.clone(), self.in_hand.subscribe());
        let done = tokio::task::spawn_blocking(move || job(&client)).await;
        done.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?
    }

    async fn list<T: Send + 'static>(
        &self,
        paging: Paging,
        list: fn(&Client, Option<&str>) -> Answer<T>,
    ) -> Answer<T> {
        self.run(move |client| list(client, paging.and_then(|it| it.cursor).as_deref())).await
    }

    async fn adjust_watch(&self, job: impl FnOnce(&mut Watch) + Send + 'static) -> Answer<()> {
        let no_session = || ErrorData::invalid_request("send `initialize` first", None);
        let mut watch = self.session.get().ok_or_else(no_session)?.clone().lock_owned().await;
        self.run(move |_| {
            job(&mut watch);
            Ok(())
        })
        .await
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_resources_subscribe()
            .enable_skills();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("anyy", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Answer<InitializeResult> {
        let result = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request);
        let watch = Arc::new(Mutex::new(self.run(|client| Ok(Watch::new(client, &[]))).await?));
        if self.session.set(watch.clone()).is_ok() {
            tokio::spawn(async move {
                loop {
                    for notification in Watch::next(&watch).await {
                        // It fails only once the client has gone, which ends the program.
                        let _ = context.peer.send_notification(notification).await;
                    }
                }
            });
        }
        Ok(result)
    }

    async fn subscribe(&self, request: SubscribeRequestParams, _: Context) -> Answer<()> {
        self.adjust_watch(move |watch| watch.subscribe(request.uri)).await
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        self.adjust_watch(move |watch| watch.unsubscribe(&request.uri)).await
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        let watch = Watch::new(&self.client, subscribed(asked));
        self.unclaimed.lock().push(watch);
        Some(asked.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        let watch = self
            .unclaimed
            .lock()
            .extract_if(.., |it| it.is_for(subscribed(context.requested())))
            .next();
        let watch = watch.ok_or_else(|| ErrorData::internal_error("nothing is watched", None))?;
        let watch = Arc::new(Mutex::new(watch));
        loop {
            let news = tokio::select! {
                news = Watch::next(&watch) => news,
                () = context.cancelled() => return Ok(()),
                () = self.hung_up.cancelled() => return Ok(()),
            };
            for notification in news {
                // The sink refuses whatever was not asked for.
                let _ = context.sink().send(notification).await;
            }
        }
    }

    async fn list_tools(&self, _: Paging, _: Context) -> Answer<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(Vec::from_iter((!self.read_only).then(tool::describe))))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Answer<CallToolResponse> {
        if self.read_only || request.name != tool::NAME {
            let why = if self.read_only { "; this server is read-only" } else { "" };
            let message = format!("there is no tool \"{:.100}\"{why}", request.name);
            return Err(ErrorData::invalid_params(message, None));
        }
        let _in_hand = self.in_hand.subscribe();
        let _turn = self.turn.lock().await;
        if context.ct.is_cancelled() {
            return Err(ErrorData::invalid_request("the call was cancelled", None));
        }
        let via = context.client_info().map(|it| it.name).unwrap_or_default();
        let arguments = request.arguments.unwrap_or_default();
        self.run(move |client| Ok(tool::call(client, &via, arguments).into())).await
    }

    async fn list_prompts(&self, paging: Paging, _: Context) -> Answer<ListPromptsResult> {
        self.list(paging, prompts::list).await
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Answer<GetPromptResponse> {
        self.run(move |client| prompts::get(client, request).map(Into::into)).await
    }

    async fn list_resources(&self, paging: Paging, _: Context) -> Answer<ListResourcesResult> {
        self.list(paging, resources::list).await
    }

    async fn list_resource_templates(
        &self,
        _: Paging,
        _: Context,
    ) -> Answer<ListResourceTemplatesResult> {
        Ok(resources::templates())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Answer<ReadResourceResponse> {
        self.run(move |client| resources::read(client, &request.uri).map(Into::into)).await
    }

    async fn list_skills(&self, paging: Paging, _: Context) -> Answer<ListSkillsResult> {
        self.list(paging, resources::list_skills).await
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Answer<GetSkillResult> {
        self.run(move |client| resources::get_skill(client, &request.uri)).await
    }
}

fn subscribed(filter: &SubscriptionFilter) -> &[String] {
    filter.resource_subscriptions.as_deref().unwrap_or_default()
}

/// A library's error as the protocol's, with its code and hint as data.
pub(crate) fn failure(error: anyy_library::Error) -> ErrorData {
    let Refusal { code, message, hint } = error.into();
    let data = Some(json!({ "code": code, "hint": hint }));
    match &*code {
        "invalid_path" | "no_such_file" | "local_file" | "leaves_skill" | "unstorable"
        | "no_checkout" => ErrorData::resource_not_found(message, data),
        _ => ErrorData::internal_error(message, data),
    }
}
