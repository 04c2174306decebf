//! The WebSocket over which agents are given work. Each connection is one task, and waits for no other.

mod answer;
mod authentication;
pub mod frames;
mod handshake;
mod session;
mod socket;
mod translate;

use axum::Router;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{State, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::get;
use baton_domain::Code;
use baton_domain::limits::BODY_BYTES;

use self::socket::Socket;
use crate::origin::Origin;
use crate::problem::Problem;
use crate::state::AppState;

/// The default is 128 KB, which a thousand idle agents would each hold.
const BUFFER_BYTES: usize = 4096;
/// A frame over the limit is read up to this size, so that its refusal need not cost the agent its connection.
const READABLE_BYTES: usize = 4 * BODY_BYTES;

pub fn router(state: &AppState) -> Router {
    Router::new().route("/bridge/ws", get(upgrade)).with_state(state.clone())
}

async fn upgrade(
    State(state): State<AppState>,
    origin: Origin,
    request: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Problem> {
    let request = request.map_err(|why| Problem::new(Code::BadRequest, format!("This is a WebSocket. {why}.")))?;
    Ok(request
        .read_buffer_size(BUFFER_BYTES)
        .write_buffer_size(0)
        .max_message_size(READABLE_BYTES)
        .max_frame_size(READABLE_BYTES)
        .on_upgrade(|socket| state.tasks.clone().track_future(serve(Socket::new(socket, &state), state, origin))))
}

async fn serve(mut socket: Socket, state: AppState, origin: Origin) {
    match handshake::admit(&mut socket, &state).await {
        Ok((proof, link)) => session::run(&mut socket, &state, &origin, proof, link).await,
        Err(why) => socket.hang_up(why).await,
    }
    // Closing with bytes unread would reset the connection, and the agent might never see why.
    while socket.leftover().await.is_some() {}
}
