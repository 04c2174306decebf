//! A draft on its way to the server. It is kept until it is known to have arrived, whichever page learns of that.

use baton_domain::Refusal;
use baton_domain::ids::PrincipalId;
use futures::FutureExt;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Draft;
use crate::Failure;
use crate::workspace::{Answer, OpenWorkspace, Order, use_workspace};

/// What is left of a field once `sent` has gone: whatever was typed after it. If that was altered, all of it stays.
pub fn rest_of(text: &str, sent: &str) -> String {
    text.strip_prefix(sent).map_or(text, str::trim_start).to_owned()
}

impl Draft {
    /// Notes that `text` of this draft goes in `order`. Call what it returns when that has been carried out.
    pub fn goes_in(self, order: &Order, text: String) -> impl FnOnce() + use<> {
        let (slot, note) = (self.slot(), self.slot().beside("sent"));
        note.set(&format!("{} {text}", OpenWorkspace::key_of(order)));
        move || {
            slot.tell_other_tabs();
            slot.rewrite(|kept| rest_of(kept, &text));
            note.clear();
        }
    }

    /// If an earlier page left while it sent this draft, and that has arrived, `arrived` is given the text.
    pub fn settle(self, workspace: OpenWorkspace, arrived: impl FnOnce(&str) + 'static) {
        let Some(arrival) = self.arrival(workspace, None) else { return };
        spawn_local(async move { _ = arrival.await.ok().flatten().as_deref().map(arrived) });
    }

    /// If a try had no answer, and was not under the key `but`: its text, if it turns out to have arrived.
    fn arrival(
        self,
        workspace: OpenWorkspace,
        but: Option<&str>,
    ) -> Option<impl Future<Output = Result<Option<String>, Failure>> + use<>> {
        let note = self.slot().beside("sent");
        let (key, text) = note.get()?.split_once(' ').map(|(key, text)| (key.to_owned(), text.to_owned()))?;
        (Some(key.as_str()) != but).then_some(async move {
            let arrived = workspace.has_arrived(key).await?;
            note.clear();
            Ok(arrived.then_some(text))
        })
    }
}

impl super::Writing {
    /// Sends the order that holds the text, and then takes that text out of the field and its draft.
    pub fn send_in(self, order: Order) -> impl Future<Output = Result<Answer, Failure>> {
        self.send_part(order, self.text())
    }

    /// Sends the text, and then each that is entered meanwhile. After a failure, the rest stay in the field.
    pub fn send_each(self, order: impl Fn(String) -> Order) -> impl Future<Output = Result<(), Failure>> {
        self.entered.set_value(vec![self.text()]);
        async move {
            while let Some(text) = self.entered.try_with_value(|texts| texts.first().cloned()).flatten() {
                let sent = self.send_part(order(text.clone()), text).await;
                self.entered.try_update_value(|texts| drop(texts.drain(..if sent.is_ok() { 1 } else { texts.len() })));
                sent?;
            }
            Ok(())
        }
    }

    /// Queues what has been typed since the last text that was entered.
    pub(super) fn enter_next(self, area: &web_sys::HtmlTextAreaElement) {
        let next = self.entered.read_value().iter().fold(area.value(), |rest, entered| rest_of(&rest, entered));
        if !next.trim().is_empty() {
            self.entered.write_value().push(next);
            area.set_value(&(area.value() + "\n"));
        }
    }

    /// An earlier try with another text may have arrived, and then this one would say it twice.
    fn send_part(self, order: Order, text: String) -> impl Future<Output = Result<Answer, Failure>> {
        let Some(arrival) = self.draft.arrival(self.workspace, Some(&OpenWorkspace::key_of(&order))) else {
            return self.send_now(order, text).boxed_local();
        };
        Box::pin(async move {
            if let Some(sent) = arrival.await? {
                self.take_out(&sent);
                return Err(Refusal::invalid(
                    "The first try did arrive, as it read then. Send this only if you want it too.",
                )
                .into());
            }
            match self.area.is_disposed() {
                true => Err(Failure::unreachable()),
                false => self.send_now(order, text).await,
            }
        })
    }

    fn send_now(self, order: Order, text: String) -> impl Future<Output = Result<Answer, Failure>> {
        let (gone, answer) = (self.draft.goes_in(&order, text.clone()), self.workspace.order(order));
        async move {
            let answer = answer.await?;
            gone();
            self.take_out(&text);
            Ok(answer)
        }
    }
}

/// What a form carries when the browser itself sends it: its workspace, its author, and an idempotency key.
pub fn plain_form_fields() -> AnyView {
    let workspace = use_workspace();
    #[cfg(feature = "ssr")]
    let key = Some(baton_workflow::random_secret());
    #[cfg(not(feature = "ssr"))]
    let key = None::<String>;
    view! {
        <input type="hidden" name="slug" value=workspace.slug() />
        <input type="hidden" name="author" value=workspace.author().as_ref().map(PrincipalId::to_string) />
        <input type="hidden" name="key" value=key />
    }
    .into_any()
}
