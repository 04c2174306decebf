//! Frames into commands, and pushes into frames.

use baton_domain::assignments::{
    Acknowledge, Complete, Escalate, IssueRunToken, Outcome, ReportProgress, ReportUsage, TakeFollowUps,
};
use baton_domain::channels::{AnnounceArtifact, PostMessage, PublishArtifact};
use baton_domain::coding::{AppendTranscript, AskPermission, ReportBranch, ReportCheck, ReportDiff, ReportMerge};
use baton_domain::members::Actor;
use baton_domain::members::NewSecret;
use baton_domain::{Command, Refusal, limits};
use baton_workflow::{Error, Push};

use super::frames::{Envelope, FromAgent, FromServer};
use crate::artifacts::upload_url;
use crate::origin::Origin;
use crate::state::AppState;

/// Returns once the change is durable, with the frame that answers it, if any does.
pub async fn carry_out(
    state: &AppState,
    origin: &Origin,
    actor: &Actor,
    Envelope { frame, id, assignment_id }: Envelope,
) -> Result<Option<FromServer>, Refusal> {
    let (actor, key) = (&actor.clone().in_run(assignment_id)?, id.as_ref().map(ToString::to_string));
    let command: Command = match frame {
        FromAgent::Heartbeat => return Ok(None),
        FromAgent::BridgeHello(_) | FromAgent::BridgeAuth { .. } | FromAgent::BridgeRefresh { .. } => {
            return Err(Refusal::invalid("This connection is an agent's already. Open a new one to join."));
        }
        FromAgent::Message { channel_id, content } => PostMessage { channel: channel_id, content }.into(),
        FromAgent::AssignmentAck { assignment_id } => Acknowledge { assignment: assignment_id }.into(),
        FromAgent::StatusUpdate { assignment_id, status, message } => {
            let message = message.filter(|message| !message.is_empty()).or(status.filter(|status| status != "running"));
            ReportProgress { assignment: assignment_id, message: message.unwrap_or_default() }.into()
        }
        FromAgent::AssignmentComplete { assignment_id, success, result } => {
            let status = if success { Outcome::Completed } else { Outcome::Failed };
            Complete { assignment: assignment_id, status, summary: limits::fitted(&result.unwrap_or_default()) }.into()
        }
        FromAgent::AssignmentEscalate { assignment_id, reason } => {
            Escalate { assignment: assignment_id, reason }.into()
        }
        FromAgent::FollowUpAck { assignment_id, follow_up_id } => {
            TakeFollowUps { assignment: assignment_id, follow_ups: vec![follow_up_id] }.into()
        }
        FromAgent::RunTokenRequest { assignment_id, supervised } => {
            // Not under the frame's key: a repeat would be answered without the secret.
            let issued = state.baton.execute(actor, IssueRunToken { assignment: assignment_id, supervised }).await;
            let token = issued.map_err(Error::into_refusal)?.token.map(NewSecret::reveal);
            return Ok(token.map(|token| FromServer::RunToken { assignment_id, token, id }));
        }
        FromAgent::Transcript { assignment_id, after, passages } => {
            // Not under the frame's key, which would be a row more for each: `after` tells a repeat.
            let appended =
                state.baton.execute(actor, AppendTranscript { assignment: assignment_id, after, passages }).await;
            return appended.map(|()| None).map_err(Error::into_refusal);
        }
        FromAgent::PermissionRequest { assignment_id, permission_id, tool, command } => {
            AskPermission { assignment: assignment_id, permission: permission_id, tool, command }.into()
        }
        FromAgent::Check { assignment_id, check } => ReportCheck { assignment: assignment_id, check }.into(),
        FromAgent::Diff { assignment_id, after, files } => {
            ReportDiff { assignment: assignment_id, after, files }.into()
        }
        FromAgent::Branch { assignment_id, branch } => ReportBranch { assignment: assignment_id, branch }.into(),
        FromAgent::MergeResult { assignment_id, outcome } => ReportMerge { assignment: assignment_id, outcome }.into(),
        FromAgent::Usage { assignment_id, cost_cents, tokens } => {
            ReportUsage { assignment: assignment_id, cost_cents, tokens }.into()
        }
        FromAgent::ArtifactUploadRequest {
            channel_id,
            assignment_id,
            filename,
            content_type,
            size_bytes,
            request_id,
        } => {
            let announce =
                AnnounceArtifact { channel_id: Some(channel_id), assignment_id, filename, content_type, size_bytes };
            let artifact = state.baton.execute_once(actor, announce, key).await.map_err(Error::into_refusal)?;
            let upload_url = upload_url(state, origin, actor, &artifact).map_err(Error::into_refusal)?;
            return Ok(Some(FromServer::ArtifactUploadReady { artifact_id: artifact.id, upload_url, request_id }));
        }
        FromAgent::ArtifactUploadComplete { artifact_id } => PublishArtifact { artifact: artifact_id }.into(),
    };
    state.baton.run(actor, command, key).await.map(|_| None).map_err(Error::into_refusal)
}

impl From<Push> for FromServer {
    fn from(push: Push) -> Self {
        match push {
            Push::Assignment(briefing) => Self::Assignment(briefing),
            Push::Cancelled { assignment_id, reason } => Self::AssignmentCancelled { assignment_id, reason },
            Push::Channel(event) => Self::ChannelEvent(event),
            Push::Answer { assignment_id, permission_id, answer } => {
                Self::PermissionAnswer { assignment_id, permission_id, answer }
            }
            Push::Merge(order) => Self::Merge(order),
        }
    }
}
