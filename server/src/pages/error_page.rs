//! Turns an error that was written for a program into a page, when it is a browser's window that would show it.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use baton_app::{Failure, PlainPage};

use super::assets;

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

pub async fn for_browsers(request: Request, next: Next) -> Response {
    // The API answers alike whoever asks.
    if request.uri().path().starts_with("/api/") || !names(request.headers(), header::ACCEPT, "text/html") {
        return next.run(request).await;
    }
    let asked = request.headers().clone();
    let response = next.run(request).await;
    if response.status().as_u16() < 400 || !names(response.headers(), header::CONTENT_TYPE, "json") {
        return response;
    }

    let (mut head, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    // A problem document has the fields of a failure, and more.
    let Ok(failure) = serde_json::from_slice::<Failure>(&body) else { return (head, body).into_response() };
    head.headers.remove(header::CONTENT_TYPE);
    head.headers.remove(header::CONTENT_LENGTH);
    let page = baton_app::error_document(assets::files(), &asked, &failure);
    (head, [(header::CONTENT_SECURITY_POLICY, POLICY)], Html(page)).into_response()
}

pub fn plain_page(asked: &HeaderMap, page: PlainPage) -> Response {
    ([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(page.document(assets::files(), asked))).into_response()
}

fn names(headers: &HeaderMap, header: HeaderName, media_type: &str) -> bool {
    headers.get(header).and_then(|value| value.to_str().ok()).is_some_and(|value| value.contains(media_type))
}
