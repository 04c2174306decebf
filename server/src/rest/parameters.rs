//! Refuses query parameters that the OpenAPI document does not list, so that a misspelt filter cannot match everything.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use baton_domain::Code;
use url::form_urlencoded;
use utoipa::openapi::path::ParameterIn;
use utoipa::openapi::{OpenApi, RefOr};

use super::document::operations;
use crate::problem::Problem;

#[derive(Clone)]
pub struct KnownParameters(Arc<HashMap<(Method, String), Vec<String>>>);

impl KnownParameters {
    pub fn of(document: &OpenApi) -> Self {
        let mut paths = document.paths.clone();
        let known = operations(&mut paths).map(|(method, path, operation)| {
            let names = operation.parameters.iter().flatten().filter_map(|parameter| match parameter {
                RefOr::T(parameter) if parameter.parameter_in == ParameterIn::Query => Some(parameter.name.clone()),
                _ => None,
            });
            ((method, path.to_owned()), names.collect())
        });
        Self(Arc::new(known.collect()))
    }
}

pub async fn refuse_unknown(
    State(known): State<KnownParameters>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if let Some(query) = request.uri().query()
        && let Some(names) = known.0.get(&(request.method().clone(), route.as_str().to_owned()))
        && let Some((name, _)) =
            form_urlencoded::parse(query.as_bytes()).find(|(name, _)| !names.iter().any(|known| known == name))
    {
        let takes = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        let detail = format!("There is no query parameter `{name:.80}` here. This route takes: {takes}.");
        return Err(Problem::new(Code::Invalid, detail));
    }
    Ok(next.run(request).await)
}
