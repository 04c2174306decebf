//! The stylesheet and the browser client, embedded by `build.rs` under paths that hold their hashes.

use axum::Router;
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use baton_app::host::{ClientPaths, Files};

struct Bundle {
    stylesheet: &'static [Asset; 1],
    /// Empty in a build without the client.
    client: &'static [Asset],
}

struct Asset {
    path: &'static str,
    content: &'static [u8],
    /// Compressed copies, smallest first.
    encodings: &'static [(&'static str, &'static [u8])],
}

static BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

pub fn files() -> Files {
    let path = |name| BUNDLE.client.iter().map(|asset| asset.path).find(|path| path.ends_with(name));
    Files {
        stylesheet: BUNDLE.stylesheet[0].path,
        client: path("/client.js").zip(path("/client_bg.wasm")).map(|(script, wasm)| ClientPaths { script, wasm }),
    }
}

pub fn router() -> Router {
    BUNDLE.client.iter().chain(BUNDLE.stylesheet).fold(Router::new(), |router, asset| {
        router.route(asset.path, get(move |headers: HeaderMap| async move { asset.response(&headers) }))
    })
}

impl Asset {
    fn response(&self, request: &HeaderMap) -> Response {
        let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let encoded = self.encodings.iter().find(|(name, _)| accepted.split(',').any(|one| one.trim() == *name));
        let headers = [
            (CONTENT_TYPE, mime_guess::from_path(self.path).first_raw().unwrap_or("application/octet-stream")),
            (CACHE_CONTROL, "public, max-age=31536000, immutable"),
            (VARY, "accept-encoding"),
        ];
        match encoded {
            Some(&(name, content)) => (headers, [(CONTENT_ENCODING, name)], content).into_response(),
            None => (headers, self.content).into_response(),
        }
    }
}
