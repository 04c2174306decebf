//! Brings what was typed back to a form that was refused, when there is no client to keep it.
//!
//! Leptos redirects such a form to its page, with the reason in the query. As a 307, the redirect makes the browser
//! post the fields to that page too, so they are neither stored nor put in a URL.

use axum::extract::{FromRequest, Request};
use axum::http::{Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Form, body::Body};
use baton_app::host::RefusedForm;

fn carries_refusal(url: &str) -> bool {
    url.contains("&__err=")
}

/// For the response of a server function.
pub fn send_back(mut response: Response) -> Response {
    let location = response.headers().get(header::LOCATION).and_then(|url| url.to_str().ok());
    if response.status() == StatusCode::FOUND && location.is_some_and(carries_refusal) {
        *response.status_mut() = StatusCode::TEMPORARY_REDIRECT;
    }
    response
}

/// For the request of a page, which changes nothing whatever its method.
pub async fn receive(request: Request, next: Next) -> Response {
    if request.method() != Method::POST || !request.uri().query().is_some_and(carries_refusal) {
        return next.run(request).await;
    }
    let (mut head, body) = request.into_parts();
    match Form::from_request(Request::from_parts(head.clone(), body), &()).await {
        Ok(Form(fields)) => {
            head.method = Method::GET;
            head.extensions.insert(RefusedForm(fields));
            next.run(Request::from_parts(head, Body::empty())).await
        }
        Err(rejection) => rejection.into_response(),
    }
}
