//! Uploads files for a text. Each holds its place with a few words until its link takes it.

use std::sync::atomic::{AtomicUsize, Ordering};

use baton_domain::limits;
use leptos::prelude::*;
use leptos::server_fn::request::browser::Request;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use super::Writing;
use crate::ui::dom::find_all;
use web_sys::File;

const UNFINISHED: &str = "A file is still being uploaded. Wait for it, then send.";

const OPENING: &str = "[Uploading ";
const CLOSING: &str = "…]";

/// In this tab, whichever page began them.
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

impl Writing {
    /// Whether there were any files.
    pub(super) fn attach(self, files: Vec<File>) -> bool {
        if files.is_empty() || self.area.get_untracked().is_none() {
            return false;
        }
        self.problem.set(None);
        self.insert_lines(&files.iter().map(|file| placeholder(file) + "\n").collect::<String>());
        self.count_uploads(1);
        let (route, draft, toasts) = (self.workspace.url("attachments"), self.draft.slot(), self.workspace.toasts);
        UNDER_WAY.fetch_add(1, Ordering::Relaxed);
        spawn_local(async move {
            for file in files {
                let link = upload(&route, &file).await.unwrap_or_else(|reason| {
                    let unshown = self.problem.try_set(Some(format!("{} was not attached. {reason}", file.name())));
                    unshown.flatten().inspect(|problem| toasts.failed(problem));
                    String::new()
                });
                // The writer may have left, and come back to another field with the same draft.
                draft.rewrite(|text| text.replacen(&placeholder(&file), &link, 1));
                replace_in_page(&placeholder(&file), &link);
                self.area.try_get_untracked().flatten().inspect(|_| self.changed());
            }
            UNDER_WAY.fetch_sub(1, Ordering::Relaxed);
            self.count_uploads(-1);
        });
        true
    }

    /// The browser sends no form that has an invalid field, and says why.
    fn count_uploads(self, change: i32) {
        let under_way = self.uploads.try_update_value(|count| {
            *count += change;
            *count > 0
        });
        if let Some(area) = self.area.try_get_untracked().flatten() {
            area.set_custom_validity(if under_way == Some(true) { UNFINISHED } else { "" });
        }
    }

    /// Puts whole lines in the place of the selection.
    fn insert_lines(self, lines: &str) {
        let Some(area) = self.area.get_untracked() else { return };
        let start = area.selection_start().ok().flatten().unwrap_or_default();
        let starts_line = start == 0 || js_sys::JsString::from(area.value()).char_at(start - 1) == "\n";
        let text = if starts_line { lines.to_owned() } else { format!("\n{lines}") };
        _ = area.set_range_text(&text);
        let end = start + utf16_length(&text);
        _ = area.set_selection_range(end, end);
        _ = area.focus();
        self.changed();
    }
}

/// Does nothing if `old` has been deleted meanwhile. The caret keeps its place in the text.
fn replace_in_page(old: &str, new: &str) {
    let holding = |area: HtmlTextAreaElement| Some((utf16_length(area.value().split_once(old)?.0), area));
    if let Some((start, area)) = find_all("textarea").into_iter().map(JsCast::unchecked_into).find_map(holding) {
        _ = area.set_range_text_with_start_and_end(new, start, start + utf16_length(old));
    }
}

/// A draft without the places held for uploads that ended with their page.
pub(super) fn without_lost_uploads(mut draft: String) -> String {
    while let Some(start) = draft.find(OPENING).filter(|_| UNDER_WAY.load(Ordering::Relaxed) == 0)
        && let Some(length) = draft[start..].lines().next().and_then(|line| line.find(CLOSING))
    {
        draft.replace_range(start..start + length + CLOSING.len(), "");
    }
    draft
}

/// The browser's measure of a text.
pub fn utf16_length(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

fn placeholder(file: &File) -> String {
    format!("{OPENING}{}{CLOSING}", file.name())
}

/// The Markdown for the file, or why there is none.
async fn upload(route: &str, file: &File) -> Result<String, String> {
    // The server checks too, but a browser reads no answer until it has sent the whole file.
    let size = file.size() as u64;
    limits::file_size(size).map_err(|refusal| refusal.detail)?;

    let content_type = Some(file.type_()).filter(|it| !it.is_empty()).unwrap_or("application/octet-stream".into());
    let [name, content_type] = [file.name(), content_type].map(|it| String::from(js_sys::encode_uri_component(&it)));
    let url = format!("{route}?filename={name}&content_type={content_type}&size_bytes={size}");
    let broken = |_| "It could not be read or sent. Check your connection and try again.".to_owned();
    let response = Request::post(&url).body(file).map_err(broken)?.send().await.map_err(broken)?;
    if !response.headers().get("content-type").is_some_and(|it| it.starts_with("text/plain")) {
        return Err(format!("The server, or a proxy before it, answered with status {}.", response.status()));
    }
    let text = response.text().await.map_err(broken)?;
    if response.ok() { Ok(text) } else { Err(text) }
}
