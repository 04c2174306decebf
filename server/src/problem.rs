//! Refusals as RFC 9457 problem documents: the one form in which a program is told of a failure.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use baton_domain::ids::ApprovalId;
use baton_domain::versions::Clash;
use baton_domain::{Code, Refusal};
use serde::Serialize;
use utoipa::ToSchema;

pub const CONTENT_TYPE: &str = "application/problem+json";

/// Why a request was not carried out.
#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`; `code` tells problems apart.
    r#type: &'static str,
    title: &'static str,
    status: u16,
    code: Code,
    /// What was refused, why, and what to do next.
    detail: String,
    /// For a version conflict, the thing as it stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    current: Option<Box<serde_json::Value>>,
    /// For a version conflict, the fields that both edits change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clashes: Vec<Clash>,
    /// Makes the answer an [`AwaitingApproval`], which reaches a handler by the same path as a refusal.
    #[serde(skip)]
    approval_id: Option<ApprovalId>,
}

/// An agent's change that is stored until a person decides on it. It is no failure, and is not to be sent again.
#[derive(Serialize, ToSchema)]
pub struct AwaitingApproval {
    /// Always `awaiting_approval`.
    code: Code,
    detail: String,
    approval_id: ApprovalId,
}

impl Problem {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Refusal::new(code, detail).into()
    }
}

pub fn status_of(code: Code) -> StatusCode {
    StatusCode::from_u16(code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

impl From<Refusal> for Problem {
    fn from(Refusal { code, detail, current, clashes, approval_id }: Refusal) -> Self {
        let status = status_of(code);
        let title = status.canonical_reason().unwrap_or_default();
        Self { r#type: "about:blank", title, status: status.as_u16(), code, detail, current, clashes, approval_id }
    }
}

impl From<baton_workflow::Error> for Problem {
    fn from(error: baton_workflow::Error) -> Self {
        error.into_refusal().into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        if let Some(approval_id) = self.approval_id {
            let awaiting = AwaitingApproval { code: self.code, detail: self.detail, approval_id };
            return (StatusCode::ACCEPTED, Json(awaiting)).into_response();
        }
        let advice = match self.code {
            Code::Unauthenticated => Some([(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))]),
            // An allowance counted by the second is whole again within one, and a queue is soon worked off.
            Code::RateLimited | Code::Unavailable => Some([(header::RETRY_AFTER, HeaderValue::from_static("1"))]),
            _ => None,
        };
        (status_of(self.code), [(header::CONTENT_TYPE, CONTENT_TYPE)], advice, Json(self)).into_response()
    }
}
