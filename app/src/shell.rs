//! The HTML document around every page, and the policy that limits what it may load.

use axum::http::{HeaderMap, HeaderValue, header};
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use leptos_meta::MetaTags;

use crate::host::{ClientPaths, Files};
use crate::theme::Theme;
use crate::ui::{Empty, Icon};
use crate::{App, Failure};

/// Owns up when the client does not load or later panics, which in WASM is a trap. It cannot do that itself.
const WATCH_CLIENT: &str = r#"
    const failed = () => document.getElementById("client-failed").hidden = false;
    addEventListener("error", ({ error }) => error instanceof WebAssembly.RuntimeError && failed());
    addEventListener("unhandledrejection", ({ reason }) => reason instanceof WebAssembly.RuntimeError && failed());
"#;

const FAVICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Crect width='16' height='16' rx='4' fill='%23345ac2'/%3E%3Cpath d='m4.5 11.5 3.5-3.5m2.5-2.5 1-1' stroke='white' \
    stroke-width='2' stroke-linecap='round'/%3E%3C/svg%3E";

pub fn shell(files: Files) -> impl IntoView {
    let nonce = use_nonce().map(|nonce| nonce.to_string()).unwrap_or_default();
    set_content_security_policy(&nonce);

    let client = files.client.map(|ClientPaths { script, wasm }| {
        let start = format!(
            "{WATCH_CLIENT} try {{ const {{ default: init, hydrate }} = await import({script:?}); \
             await init({{ module_or_path: {wasm:?} }}); await hydrate(); }} catch (error) {{ failed(); throw error; }}"
        );
        view! {
            <link rel="modulepreload" href=script />
            <script type="module" nonce=nonce inner_html=start></script>
        }
    });
    let without_client = match files.client {
        Some(_) => view! {
            <p id="client-failed" class="notice error client-absent" role="alert" hidden>
                <b>"This page has stopped working."</b>
                " Copy anything that you were typing, then "
                <a class="link" href="" rel="external">
                    "reload"
                </a>
                "."
            </p>
        }
        .into_any(),
        None => view! {
            <p class="notice warning client-absent">
                "This build has no browser client, so only plain forms work. To get it, run "
                <code>"rustup target add wasm32-unknown-unknown"</code> " and build Baton again."
            </p>
        }
        .into_any(),
    };
    document(
        files,
        Theme::served(),
        view! {
            {client}
            <MetaTags />
        },
        view! {
            <App />
            {without_client}
        },
    )
}

/// A whole page for a failure from outside the pages, such as a panic. It reads nothing and runs no script.
pub fn error_document(files: Files, request: &HeaderMap, failure: &Failure) -> String {
    let (icon, title) = failure.heading();
    let body = view! {
        <main>
            <Empty icon title text=failure.to_string()>
                <a class="button" href="/">
                    "Go to Baton"
                </a>
            </Empty>
        </main>
    };
    document(files, Theme::of_request(request), view! { <title>{format!("{title} · Baton")}</title> }, body).to_html()
}

/// A page for someone who is not signed in. It reads nothing and runs no script.
pub struct PlainPage {
    pub title: &'static str,
    pub text: String,
    /// It posts to the page's own address.
    pub button: Option<&'static str>,
}

impl PlainPage {
    pub fn document(self, files: Files, request: &HeaderMap) -> String {
        let Self { title, text, button } = self;
        let form = button.map(|button| {
            view! {
                <form method="post">
                    <button class="button primary">{button}</button>
                </form>
            }
        });
        let body = view! {
            <main>
                <Empty icon=Icon::Inbox title text>
                    {form}
                </Empty>
            </main>
        };
        document(files, Theme::of_request(request), view! { <title>{format!("{title} · Baton")}</title> }, body)
            .to_html()
    }
}

fn document(files: Files, theme: Theme, head: impl IntoView + 'static, body: impl IntoView + 'static) -> impl IntoView {
    view! {
        <!DOCTYPE html>
        <html lang="en" data-theme=theme.as_str()>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="icon" href=FAVICON />
                <link rel="stylesheet" href=files.stylesheet />
                {head}
            </head>
            <body>{body}</body>
        </html>
    }
}

fn set_content_security_policy(nonce: &str) {
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self'; \
         img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    if let (Some(response), Ok(policy)) = (use_context::<ResponseOptions>(), HeaderValue::try_from(policy)) {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
}
