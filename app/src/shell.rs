//! The HTML document around every page, and the policy that limits what it may load.

use axum::http::{HeaderValue, header};
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use leptos_meta::MetaTags;

use crate::App;
use crate::host::{ClientPaths, Files};

const FAVICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Crect width='16' height='16' rx='4' fill='%23345ac2'/%3E%3Cpath d='m4.5 11.5 3.5-3.5m2.5-2.5 1-1' stroke='white' \
    stroke-width='2' stroke-linecap='round'/%3E%3C/svg%3E";

pub fn shell(files: Files) -> impl IntoView {
    let nonce = use_nonce().map(|nonce| nonce.to_string()).unwrap_or_default();
    set_content_security_policy(&nonce);

    let client = files.client.map(|ClientPaths { script, wasm }| {
        let start = format!(
            "import init, {{ hydrate }} from {script:?}; await init({{ module_or_path: {wasm:?} }}); hydrate();"
        );
        view! {
            <link rel="modulepreload" href=script />
            <script type="module" nonce=nonce inner_html=start></script>
        }
    });
    let client_absent = files.client.is_none().then(|| {
        view! {
            <p class="notice warning client-absent">
                "This build has no browser client, so only plain forms work. To get it, run "
                <code>"rustup target add wasm32-unknown-unknown"</code> " and build Baton again."
            </p>
        }
    });

    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="icon" href=FAVICON />
                <link rel="stylesheet" href=files.stylesheet />
                {client}
                <MetaTags />
            </head>
            <body><App /> {client_absent}</body>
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
