//! axum's extractors, failing with problem documents that name what is wrong.

use std::error::Error;

use axum::body::{Bytes, HttpBody};
use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use baton_domain::Code;
use baton_domain::reply::Storable;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::problem::Problem;

pub type Answer<T> = Result<Json<T>, Problem>;
pub type Created<T> = Result<(StatusCode, Json<T>), Problem>;

/// A JSON object, whatever the `Content-Type` says: there is no other kind of body to mistake it for.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let body = Bytes::from_request(request, state).await;
        let body = body.map_err(|rejection| problem(Code::BadRequest, "The body cannot be read", &rejection))?;
        // serde would also take an array, as the fields in their order.
        if !body.trim_ascii_start().starts_with(b"{") {
            return Err(Problem::new(Code::Invalid, "The body must be a JSON object."));
        }
        match axum::Json::from_bytes(&body) {
            Ok(axum::Json(value)) => Ok(Self(value)),
            Err(JsonRejection::JsonDataError(error)) => Err(problem(Code::Invalid, "The body is invalid", &error)),
            Err(rejection) => Err(problem(Code::BadRequest, "The body is not JSON", &rejection)),
        }
    }
}

/// This is where a new secret leaves the server.
impl<T: Storable> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        match self.0.shown() {
            Ok(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
            Err(cause) => Problem::from(baton_workflow::Error::Fault(cause.to_string())).into_response(),
        }
    }
}

/// A body that may be left out, since it has no required field.
pub struct OrEmpty<T>(pub T);

impl<T: DeserializeOwned + Default, S: Send + Sync> FromRequest<S> for OrEmpty<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        if request.body().is_end_stream() {
            return Ok(Self(T::default()));
        }
        Json::from_request(request, state).await.map(|Json(value)| Self(value))
    }
}

/// Nothing, or `{}`. A field is refused, as any unknown field is.
pub type NoBody = OrEmpty<NoFields>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

/// Some of the query's parameters. Those that the route does not have are refused before it runs.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        match axum::extract::Query::try_from_uri(&parts.uri) {
            Ok(axum::extract::Query(value)) => Ok(Self(value)),
            Err(rejection) => Err(problem(Code::Invalid, "The query is invalid", &rejection)),
        }
    }
}

pub struct Path<T>(pub T);

/// The path of one thing in a workspace: the slug, which `Caller` checks, and the thing's name.
pub type PathTo<T> = Path<(IgnoredAny, T)>;

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(value)) => Ok(Self(value)),
            Err(rejection) => Err(problem(Code::NotFound, "The path names nothing", &rejection)),
        }
    }
}

/// A rejection's source names the field and the reason, without axum's preamble about Rust types.
fn problem(code: Code, lead: &str, rejection: &dyn Error) -> Problem {
    Problem::new(code, format!("{lead}: {:.1000}", rejection.source().unwrap_or(rejection).to_string()))
}
