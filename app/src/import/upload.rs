//! Sends a file to be imported, and follows the answer line by line.

use baton_domain::import::{ImportNews, ImportOptions, ImportReport};
use baton_domain::limits::IMPORT_BYTES;
use leptos::server_fn::request::browser::Request;

use crate::Failure;
use wasm_bindgen::JsCast;
use web_sys::{File, ReadableStreamDefaultReader, ReadableStreamReadResult};

pub enum Outcome {
    Report(Box<ImportReport>),
    /// The file's headings, of which someone must choose the title.
    Untitled(Vec<String>),
}

/// `progress` hears how much is done, and of how much.
pub async fn send(
    route: &str,
    file: &File,
    options: &ImportOptions,
    dry_run: bool,
    progress: impl Fn(usize, usize),
) -> Result<Outcome, String> {
    // The server checks too, but a browser reads no answer until it has sent the whole file.
    if file.size() > IMPORT_BYTES as f64 {
        return Err("The file is over the limit of 200 MB.".to_owned());
    }
    let options = js_sys::encode_uri_component(&serde_json::to_string(options).unwrap_or_default());
    let url = format!("{route}?dry_run={dry_run}&options={}", String::from(options));
    let broken = |_| "The file could not be read or sent. Check your connection, and choose it again.".to_owned();
    let response = Request::post(&url).body(file).map_err(broken)?.send().await.map_err(broken)?;
    if !response.ok() {
        let refusal = serde_json::from_slice::<Failure>(&response.binary().await.map_err(broken)?);
        let status = response.status();
        return Err(refusal
            .map_or_else(|_| format!("The server, or a proxy, answered with status {status}."), |it| it.to_string()));
    }

    let (reader, mut unread) = (response.body().map(|body| body.get_reader().unchecked_into()), Vec::new());
    while let Some(reader) = &reader
        && let Some(chunk) = next_chunk(reader).await
    {
        unread.extend(chunk);
        while let Some(end) = unread.iter().position(|&byte| byte == b'\n') {
            match serde_json::from_slice(&unread.drain(..=end).collect::<Vec<_>>()) {
                Ok(ImportNews::Progress { done, total }) => progress(done, total),
                Ok(ImportNews::Report(report)) => return Ok(Outcome::Report(report)),
                Ok(ImportNews::Untitled { headings }) => return Ok(Outcome::Untitled(headings)),
                Ok(ImportNews::Refused(refusal)) => return Err(refusal.detail),
                Err(_) => return Err("The server's answer is not understood. Reload the page.".to_owned()),
            }
        }
    }
    Err("The connection was lost. The import may still be running; repeating it makes no copies.".to_owned())
}

/// Nothing at the end, or if the connection breaks.
async fn next_chunk(reader: &ReadableStreamDefaultReader) -> Option<Vec<u8>> {
    let result: ReadableStreamReadResult = js_sys::futures::JsFuture::from(reader.read()).await.ok()?.unchecked_into();
    result.get_value().dyn_ref().map(js_sys::Uint8Array::to_vec)
}
