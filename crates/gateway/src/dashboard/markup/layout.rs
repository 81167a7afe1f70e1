//! What is around every page.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::text::{capitalized, with_code, words};
use super::{icons, parts};
use crate::dashboard::assets::{LOCKED_SCRIPT, STYLE};
use crate::dashboard::refused::{Answer, Refused};
use crate::dashboard::visit::Visit;

pub(crate) fn page(visit: &Visit, title: &str, content: Markup) -> Answer {
    Ok(around(visit, title, content).into_response())
}

pub(crate) fn failed(visit: &Visit, Refused { status, refusal }: &Refused) -> Markup {
    let title = if *status == StatusCode::NOT_FOUND { "Not found" } else { "This cannot be shown" };
    // Other messages may start with a name.
    let message = refusal.message.strip_prefix("there is");
    let message = message.map_or(refusal.message.clone(), |rest| format!("There is{rest}"));
    let content = html! {
        section.empty.whole {
            span.emblem { (icons::ALERT) }
            h1 { (title) }
            p { (words(visit, &message)) }
            p.faint { (words(visit, &capitalized(&refusal.hint))) }
            a.button href="./" { "Back to Skills" }
        }
    };
    around(visit, title, content)
}

/// For whoever has not been let in, so it tells nothing of the profile.
pub(crate) fn locked(refused: &Refused, nonce: &str) -> Markup {
    let head = html! {
        style nonce=(nonce) { (PreEscaped(STYLE)) }
        script type="module" nonce=(nonce) { (PreEscaped(LOCKED_SCRIPT)) }
    };
    let body = html! {
        main {
            section.empty.whole {
                span.emblem { (icons::LOCK) }
                h1 { "Sign in from your terminal" }
                @if refused.status == StatusCode::UNAUTHORIZED {
                    p { "This command opens the Dashboard, signed in:" }
                    p { code.command { "anyy dashboard" } }
                    p.faint { "A sign-in lasts until the Gateway stops or the browser closes." }
                } @else {
                    p { (with_code(&refused.refusal.message)) }
                    p.faint { (with_code(&refused.refusal.hint)) }
                }
            }
        }
    };
    document("Sign in", head, body)
}

fn around(visit: &Visit, title: &str, content: Markup) -> Markup {
    let path = visit.head.uri.path();
    let sections = [
        ("Skills", "./", path == "/" || path.starts_with("/skills")),
        ("Activity", "activity", path.starts_with("/activity")),
    ];
    let head = html! {
        base href=(visit.home);
        link rel="icon" href="assets/icon.svg";
        link rel="stylesheet" href="assets/style.css";
        script type="module" src="assets/main.js" {}
    };
    let body = html! {
        div #page data-edition=(visit.edition) {
            a.skip href=(visit.anchor("main")) { "Skip to content" }
            header.bar {
                div.inside {
                    a.brand href="./" aria-label="anyy" { span.logo { (icons::LAYERS) } span.wide { "anyy" } }
                    nav aria-label="Main" {
                        @for (label, href, is_here) in sections {
                            a href=(href) aria-current=[is_here.then_some("page")] { (label) }
                        }
                    }
                    span.profile.wide { "Profile " b { (visit.client.profile().name()) } }
                    a.button.primary href="install" { (icons::PLUS) "Install Skill" }
                }
            }
            main #main tabindex="-1" {
                (parts::notices(visit, &visit.notices.lock()))
                (content)
            }
        }
        div.floating {
            div #offline role="alert" hidden {
                div.toast.bad {
                    (icons::ALERT)
                    p { (words(visit, "The Gateway has stopped. `anyy dashboard` starts it again.")) }
                }
            }
            div #toasts role="status" {}
        }
        template #failure { (super::toast::failure()) }
    };
    document(title, head, body)
}

fn document(title: &str, head: Markup, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " · anyy" }
                (head)
            }
            body { (body) }
        }
    }
}
