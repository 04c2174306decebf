//! A reviewer's comments on lines. They are a draft in the browser until they go with a request for changes.

use baton_domain::coding::LineComment;
use baton_domain::ids::AssignmentId;
use baton_domain::{Code, Refusal};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use web_sys::Element;

use crate::Failure;
use crate::ui::{ClientForm, Dialog, Each, Field, Fields, NumberField, Submit, action_button, dom, effect};
use crate::writing::Draft;

#[derive(Clone, Copy)]
pub struct Comments {
    /// Whether the work waits for this reader's verdict.
    pub are_open: Memo<bool>,
    pub all: RwSignal<Vec<LineComment>>,
    draft: Draft,
    /// The one that is being written, as far as the click that began it has said.
    begun: RwSignal<Option<Begun>>,
    /// Its file's.
    lines: StoredValue<Option<SendWrapper<Element>>>,
    is_writing: RwSignal<bool>,
}

#[derive(Clone, Hash)]
struct Begun {
    path: String,
    line: Option<u32>,
    removed: bool,
}

fn row_of(lines: &Element, line: u32, removed: bool) -> Option<Element> {
    dom::find_in(lines, &format!("{}[data-line='{line}']", if removed { "del" } else { ":not(del)" }))
}

impl Comments {
    pub fn on(run: AssignmentId, are_open: Memo<bool>) -> Self {
        let (all, draft) = (RwSignal::default(), Draft::at(&format!("review.{run}")));
        effect(move || {
            all.set(draft.resume().and_then(|kept| serde_json::from_slice(kept.as_bytes()).ok()).unwrap_or_default())
        });
        Self {
            are_open,
            all,
            draft,
            begun: RwSignal::default(),
            lines: StoredValue::default(),
            is_writing: RwSignal::default(),
        }
    }

    pub fn change(self, change: impl FnOnce(&mut Vec<LineComment>)) {
        self.all.try_update(|all| {
            change(all);
            match serde_json::to_string(all) {
                Ok(json) if !all.is_empty() => self.draft.keep(&json),
                _ => self.draft.discard(),
            }
        });
    }

    /// `lines` are the file's, and `row` the one that was clicked.
    pub fn begin(self, path: String, lines: Element, row: Option<Element>) {
        if self.are_open.get_untracked() {
            let line = row.as_ref().and_then(|row| row.get_attribute("data-line")?.parse().ok());
            let removed = row.is_some_and(|row| row.tag_name() == "DEL");
            self.lines.set_value(Some(SendWrapper::new(lines)));
            self.begun.set(Some(Begun { path, line, removed }));
            self.is_writing.set(true);
        }
    }

    /// Puts each comment on this file below its line. The lines are the server's markup, which no view can reach into.
    pub fn show_in(self, lines: &Element, path: &str) {
        while let Some(shown) = dom::find_in(lines, ".line-comment") {
            shown.remove();
        }
        for comment in self.all.read().iter().rev().filter(|it| it.path == path) {
            if let Some((row, note)) =
                row_of(lines, comment.line, comment.removed).zip(document().create_element("p").ok())
            {
                note.set_class_name("line-comment");
                note.set_text_content(Some(&comment.text));
                _ = row.after_with_node_1(&note);
            }
        }
    }

    pub fn dialog(self) -> AnyView {
        view! {
            <Dialog title="Comment on a line" open=self.is_writing>
                <Each each=move || self.begun.get() key=Clone::clone children=move |begun| self.form(begun) />
            </Dialog>
        }
        .into_any()
    }

    fn form(self, Begun { path, line, removed }: Begun) -> AnyView {
        let quote =
            move |line, removed| self.lines.with_value(|lines| row_of(lines.as_ref()?, line, removed)?.text_content());
        let heading = view! { <code>{path.clone()}</code> };
        let submit = move |fields: Fields| {
            let (line, removed) = (fields.chosen("line").unwrap_or(0), fields.is_ticked("removed"));
            let added = quote(line, removed).map(|quote| {
                self.change(|all| {
                    all.push(LineComment { path: path.clone(), line, removed, quote, text: fields.text("text") })
                });
                self.is_writing.set(false);
            });
            let unknown =
                || Failure::from(Refusal::new(Code::Invalid, format!("The changes to this file show no line {line}.")));
            std::future::ready(added.ok_or_else(unknown))
        };
        view! {
            <ClientForm label="Comment on a line" submit>
                {heading}
                {line.and_then(|line| quote(line, removed)).map(|quote| view! { <pre class="terminal">{quote}</pre> })}
                <div class="form" hidden=line.is_some()>
                    <NumberField label="Line" name="line" value=move || line />
                    <label class="cluster">
                        <input type="checkbox" name="removed" checked=removed />
                        "It is a line that was removed"
                    </label>
                </div>
                <Field label="Comment" hint="It goes to the agent when you request changes.">
                    <textarea class="input short" name="text" required autofocus></textarea>
                </Field>
                <div class="form-actions">
                    <Submit>"Add comment"</Submit>
                </div>
            </ClientForm>
        }
        .into_any()
    }

    pub fn list(self) -> AnyView {
        let item = move |(index, comment): (usize, LineComment)| {
            view! {
                <li class="change-line">
                    <code>{comment.place()}</code>
                    <span class="as-typed">{comment.text}</span>
                    {action_button(
                        "button quiet push",
                        "Remove".into(),
                        move || self.change(|all| _ = all.remove(index)),
                    )}
                </li>
            }
        };
        view! {
            <ul aria-label="Your comments" hidden=move || self.all.read().is_empty()>
                {move || self.all.get().into_iter().enumerate().map(item).collect_view()}
            </ul>
        }
        .into_any()
    }
}
