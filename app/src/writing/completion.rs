//! The list of suggestions under the caret, and its keys.

use std::time::Duration;

use baton_domain::page::Paging;
use baton_domain::tickets::TicketRow;
use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Purpose;
use super::attachments::utf16_length;
use super::suggestions::{Lead, MOST_OFFERED, Suggestion, Wanted, commands, last_word, names, wanted};
use crate::members::avatar;
use crate::tickets::{Sought, read_tickets, status_icon};
use crate::workspace::{Frame, OpenWorkspace, sleep, use_frame, use_workspace};

const TYPING_PAUSE: Duration = Duration::from_millis(100);
/// Finding the caret lays the text out a second time. Past this many bytes, the list hangs below the field instead.
const MOST_MIRRORED: usize = 20_000;

#[derive(Clone, Copy)]
pub struct Completion {
    area: NodeRef<html::Textarea>,
    purpose: Purpose,
    before_caret: RwSignal<String>,
    offered: RwSignal<Vec<Suggestion>>,
    active: RwSignal<usize>,
    /// Whether an arrow key has moved in the list.
    is_browsed: StoredValue<bool>,
    /// Rises whenever the list closes, so that a search under way is known to be out of date.
    round: StoredValue<u32>,
    workspace: OpenWorkspace,
    frame: ReadSignal<Frame>,
}

impl Completion {
    pub fn new(area: NodeRef<html::Textarea>, purpose: Purpose) -> Self {
        let (before_caret, offered, active, is_browsed, round) = Default::default();
        Self {
            area,
            purpose,
            before_caret,
            offered,
            active,
            is_browsed,
            round,
            workspace: use_workspace(),
            frame: use_frame(),
        }
    }

    pub fn before_caret(self) -> String {
        self.before_caret.try_get().unwrap_or_default()
    }

    pub fn offers_commands(self) -> bool {
        self.frame.try_read_untracked().is_some_and(|frame| self.purpose.takes_commands(frame.role))
    }

    pub fn active_id(self) -> Option<String> {
        (!self.offered.try_read()?.is_empty()).then(|| option_id(self.active.get()))
    }

    pub fn close(self) {
        // A field that is removed while it has focus is blurred after its state is gone.
        if self.round.try_update_value(|round| *round += 1).is_some() {
            self.offered.set(Vec::new());
            self.active.set(0);
            self.is_browsed.set_value(false);
        }
    }

    pub fn follow_caret(self) {
        let Some(area) = self.area.get_untracked() else { return };
        let caret = area.selection_start().ok().flatten().unwrap_or_default();
        let text = String::from(js_sys::JsString::from(area.value()).slice(0, caret));
        let frame = self.frame.read_untracked();
        self.close();
        match wanted(&text, &frame.workspace.key_prefix) {
            Some(Wanted::Command(_)) if !self.offers_commands() => {}
            Some(Wanted::Command(typed)) => self.offered.set(commands(typed)),
            Some(Wanted::Agent(typed)) => self.offered.set(names(frame.agents(), typed)),
            Some(Wanted::Anyone(typed)) => self.offered.set(names(frame.members.iter(), typed)),
            Some(Wanted::Ticket(typed)) => self.search(typed),
            None => {}
        }
        self.before_caret.set(text);
    }

    /// A search that fails offers nothing, and the key can still be typed out.
    fn search(self, typed: &str) {
        let sought = Sought::Matching(typed.to_owned());
        let (slug, round) = (self.workspace.slug(), self.round.get_value());
        let is_current = move || self.round.try_get_value() == Some(round);
        let suggestion = |TicketRow { key, title, status, .. }| Suggestion {
            text: key,
            detail: title,
            lead: Some(Lead::Status(status)),
        };
        spawn_local(async move {
            sleep(TYPING_PAUSE).await;
            if is_current()
                && let Ok(page) = read_tickets(slug, sought, Paging::first(MOST_OFFERED as u32)).await
                && is_current()
            {
                self.offered.set(page.map(suggestion).items);
            }
        });
    }

    /// Whether the key was meant for the list.
    pub fn takes(self, event: &KeyboardEvent) -> bool {
        let (offered, active) = (self.offered.get(), self.active.get());
        let text = self.before_caret();
        // A number is whole as it stands, and may be another tracker's.
        let is_number = !last_word(&text).starts_with('@') && text.ends_with(|c: char| c.is_ascii_digit());
        let is_typed_out = offered.get(active).is_some_and(|it| it.text == last_word(&text))
            || is_number && !self.is_browsed.get_value();
        let browse = |step| {
            self.is_browsed.set_value(true);
            self.active.set((active + step) % offered.len());
        };
        match event.key().as_str() {
            "ArrowLeft" | "ArrowRight" | "Home" | "End" => {
                self.close();
                return false;
            }
            _ if offered.is_empty() || event.ctrl_key() || event.meta_key() || event.shift_key() => return false,
            "ArrowDown" => browse(1),
            "ArrowUp" => browse(offered.len() - 1),
            "Escape" => self.close(),
            "Tab" => self.accept(active),
            "Enter" if !is_typed_out => self.accept(active),
            _ => return false,
        }
        event.prevent_default();
        true
    }

    fn accept(self, index: usize) {
        let (Some(area), Some(chosen)) = (self.area.get(), self.offered.get().into_iter().nth(index)) else { return };
        let (typed, text) = (self.before_caret(), chosen.text + " ");
        let start = utf16_length(&typed) - utf16_length(last_word(&typed));
        _ = area.set_range_text_with_start_and_end(&text, start, utf16_length(&typed));
        let end = start + utf16_length(&text);
        _ = area.set_selection_range(end, end);
        // As if it were typed, so that the draft and this list follow.
        _ = web_sys::Event::new("input").map(|input| area.dispatch_event(&input));
    }

    pub fn list(self) -> AnyView {
        let option = move |(index, Suggestion { text, detail, lead }): (usize, Suggestion)| {
            let lead = lead.map(|lead| match lead {
                Lead::Avatar(principal) => avatar(Some(&principal)),
                Lead::Status(status) => status_icon(status),
            });
            view! {
                <li
                    id=option_id(index)
                    role="option"
                    class="menu-item"
                    class:active=move || self.active.get() == index
                    aria-selected=move || (self.active.get() == index).to_string()
                    on:mousemove=move |_| self.active.set(index)
                    on:mousedown=|event| event.prevent_default()
                    on:click=move |_| self.accept(index)
                >
                    {lead}
                    <b>{text}</b>
                    <span class="muted truncate">{detail}</span>
                </li>
            }
        };
        let list = move || {
            let options: Vec<_> = self.offered.try_get()?.into_iter().enumerate().map(option).collect();
            let area = self.area.get_untracked().filter(|_| !options.is_empty())?;
            // An unseen copy of the text before the caret puts the list just under the caret's line.
            let mirrored = Some(self.before_caret.get_untracked()).filter(|text| text.len() <= MOST_MIRRORED);
            let top = mirrored.as_ref().map_or("100%".to_owned(), |_| format!("-{}px", area.scroll_top()));
            Some(view! {
                <div class="suggestions" style:top=top>
                    <div class="mirror">{mirrored}</div>
                    <ul class="menu-list" role="listbox" aria-label="Suggestions">
                        {options}
                    </ul>
                </div>
            })
        };
        list.into_any()
    }
}

fn option_id(index: usize) -> String {
    format!("suggestion-{index}")
}
