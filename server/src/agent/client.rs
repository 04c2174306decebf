//! What an agent can ask of the server. Each call returns once the change is committed, however long that takes.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use baton_domain::Code;
use baton_domain::agents::Offer;
use baton_domain::assignments::Briefing;
use baton_domain::members::Secret;
use baton_workflow::random_secret;
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, redirect};
use tokio::sync::{mpsc, oneshot};
use url::Url;

use super::connection::{Connection, Request};
use crate::bridge::frames::{FrameId, FromAgent, FromServer};

const RETRY_PAUSE: Duration = Duration::from_secs(2);
const UPLOAD_PATIENCE: Duration = Duration::from_mins(30);

#[derive(Clone)]
pub struct Client {
    requests: mpsc::UnboundedSender<Request>,
}

impl Client {
    /// Nothing is sent until the connection runs.
    pub fn new(server: &Url, token: Secret, offer: Offer) -> (Self, Connection) {
        crate::install_tls_provider();
        let (requests, received) = mpsc::unbounded_channel();
        let greeting =
            FromAgent::BridgeAuth { token, parallel: offer.parallel, mentions: Some(!offer.ignores_mentions) };
        (Self { requests }, Connection::new(server, greeting, received))
    }

    /// The server's answer, or its refusal as an error.
    pub async fn request(&self, mut frame: FromAgent) -> Result<FromServer> {
        let id = FrameId::from(random_secret());
        if let FromAgent::ArtifactUploadRequest { request_id, .. } = &mut frame {
            *request_id = Some(id.clone());
        }
        loop {
            let (answer, answered) = oneshot::channel();
            // If this fails, `answer` is dropped, and the next line says so.
            _ = self.requests.send(Request { id: id.clone(), frame: frame.clone(), answer });
            match answered.await.context("the connection has ended")? {
                FromServer::BridgeError { code, .. } if will_pass(&code, &frame) => {
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
                FromServer::BridgeError { message, .. } => bail!(message),
                answer => return Ok(answer),
            }
        }
    }

    pub async fn run_token(&self, briefing: &Briefing, supervised: bool) -> Result<Secret> {
        match self.request(FromAgent::RunTokenRequest { assignment_id: briefing.assignment_id, supervised }).await? {
            FromServer::RunToken { token, .. } => Ok(token),
            _ => bail!("the server gave no token for the run"),
        }
    }

    /// Shares a file in the assignment's channel.
    pub async fn upload(&self, briefing: &Briefing, filename: &str, size_bytes: u64, content: Body) -> Result<()> {
        let announcement = FromAgent::ArtifactUploadRequest {
            channel_id: briefing.channel_id.into(),
            assignment_id: Some(briefing.assignment_id),
            filename: filename.to_owned(),
            content_type: mime_guess::from_path(filename).first_or_octet_stream().to_string(),
            size_bytes,
            request_id: None,
        };
        let FromServer::ArtifactUploadReady { artifact_id, upload_url, .. } = self.request(announcement).await? else {
            bail!("the server gave no address to upload to");
        };
        let mut http = reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none());
        if upload_url.0.starts_with("http:") {
            // A machine without root certificates can still speak plain HTTP.
            http = http.tls_certs_only([]);
        }
        let put = http.build()?.put(upload_url.0).timeout(UPLOAD_PATIENCE).header(CONTENT_LENGTH, size_bytes);
        let response = put.body(content).send().await.and_then(reqwest::Response::error_for_status);
        // The URL's signature is a secret.
        response.map_err(reqwest::Error::without_url)?;
        self.request(FromAgent::ArtifactUploadComplete { artifact_id }).await.map(drop)
    }
}

/// Whether a refusal is worth waiting out. A pause may be long, and small talk is stale by its end.
fn will_pass(code: &str, frame: &FromAgent) -> bool {
    match code.parse() {
        Ok(Code::Unavailable) => true,
        Ok(Code::AgentPaused) => !matches!(frame, FromAgent::StatusUpdate { .. } | FromAgent::Message { .. }),
        Ok(Code::Internal) => matches!(
            frame,
            FromAgent::AssignmentComplete { .. } | FromAgent::PermissionRequest { .. } | FromAgent::MergeResult { .. }
        ),
        _ => false,
    }
}
