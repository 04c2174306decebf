//! The MCP server at `/mcp`. No request depends on an earlier one, so any node can answer it.

mod arguments;
mod caller;
mod handler;
mod lists;
mod tool;
mod tools;
mod views;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::routing::post;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use url::Url;

use self::caller::Caller;
use self::handler::Handler;
use crate::state::AppState;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub fn router(state: &AppState) -> Router {
    let handler = Handler::new(tools::all());
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config(&state.public_url));
    let serve = |caller: Caller, mut request: Request| async move {
        let _present = caller.left.clone().drop_guard();
        request.extensions_mut().insert(caller);
        service.handle(request).await
    };
    Router::new().route("/mcp", post(serve)).with_state(state.clone())
}

fn config(public_url: &Url) -> StreamableHttpServerConfig {
    let host = public_url.host_str().unwrap_or_default();
    let own_names = if LOOPBACK.contains(&host) { LOOPBACK.to_vec() } else { vec![host] };
    // To rmcp, an origin without a port means any port.
    let (scheme, port) = (public_url.scheme(), public_url.port_or_known_default().unwrap_or_default());
    StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        // A proxy may rewrite `Host` to a loopback name. A page that rebinds its own name cannot.
        .with_allowed_hosts(LOOPBACK.into_iter().chain([host]))
        .with_allowed_origins(own_names.iter().map(|name| format!("{scheme}://{name}:{port}")))
}
