//! What holds for every route: an id, security headers, no cross-site writes, bounded load, and no panic escaping.

mod admission;
mod body_limit;
mod client_address;
mod observe;

use anyhow::Result;
use axum::http::{HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use axum::{Router, middleware};
use baton_domain::Code;
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::csrf::CsrfLayer;
use tower_http::request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer};
use url::Url;

pub use self::body_limit::discard;
pub use self::client_address::note as note_client_address;
use crate::metrics::Metrics;
use crate::pages::error_page;
use crate::problem::Problem;

/// Each is set unless the route set its own.
const SECURITY_HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    // `no-referrer` would also blank the `Origin` of our own forms.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

/// The `streaming` routes read their own bodies, and so must bound them.
pub fn apply(routes: Router, streaming: Router, public_url: &Url, metrics: Metrics) -> Result<Router> {
    let https = public_url.scheme() == "https";
    // A request's own host is always trusted. The public one is added for proxies that rewrite `Host`.
    let same_site_writes =
        CsrfLayer::new().add_trusted_origin(public_url.origin().ascii_serialization())?.with_rejection_response(|_| {
            refuse(Code::Forbidden, "This request came from another site, so it was refused.")
        });

    Ok(routes.layer(middleware::from_fn(body_limit::read_whole_body)).merge(streaming).layer(
        ServiceBuilder::new()
            .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid))
            .layer(PropagateRequestIdLayer::x_request_id())
            .layer(middleware::from_fn_with_state(metrics, observe::observe))
            .map_response(move |response: Response<_>| secure(response, https))
            .layer(middleware::from_fn(error_page::for_browsers))
            .layer(middleware::from_fn_with_state(admission::Room::default(), admission::admit))
            .layer(CatchPanicLayer::custom(|_| refuse(Code::Internal, "Baton failed. Its log has the cause.")))
            .layer(same_site_writes),
    ))
}

fn secure<B>(mut response: Response<B>, https: bool) -> Response<B> {
    let strict_transport = https.then_some(("strict-transport-security", "max-age=31536000"));
    for (name, value) in SECURITY_HEADERS.into_iter().chain(strict_transport) {
        response.headers_mut().entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn refuse(code: Code, detail: &str) -> Response {
    Problem::new(code, detail).into_response()
}

#[cfg(test)]
mod tests {
    use axum::body::{Body, to_bytes};
    use axum::extract::Request;
    use axum::routing::get;
    use tower::ServiceExt;

    use super::*;

    #[tokio::test]
    async fn a_panic_is_a_page_for_a_browser_and_a_problem_for_a_program() {
        async fn broken() {
            panic!("a secret")
        }
        let routes = Router::new().route("/", get(broken));
        let server = apply(routes, Router::new(), &"http://localhost".parse().unwrap(), Metrics::default()).unwrap();
        for (accept, start) in [("text/html,*/*", "<!DOCTYPE html>"), ("*/*", "{")] {
            let request = Request::get("/").header("accept", accept).body(Body::empty()).unwrap();
            let response = server.clone().oneshot(request).await.unwrap();
            assert_eq!(response.status(), 500);
            let text = String::from_utf8(to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap();
            assert!(text.starts_with(start) && text.contains("Baton failed") && !text.contains("secret"), "{text}");
        }
    }
}
