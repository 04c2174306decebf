//! The form that posts in a channel or on a ticket. It also works without the client, though then it completes nothing.

use baton_domain::channels::SLASH_COMMANDS;
use baton_domain::ids::ChannelId;
use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;

use super::completion::Completion;
use crate::Failure;
use crate::ui::{ActionError, submit_on_ctrl_enter};
use crate::workspace::{may_contribute, use_workspace};

pub enum Destination {
    /// By its key.
    Ticket(String),
    Channel(ChannelId),
}

#[server(prefix = "/fn", endpoint = "comment")]
async fn submit_message(
    slug: String,
    ticket: Option<String>,
    channel: Option<ChannelId>,
    content: String,
) -> Result<(), Failure> {
    use baton_domain::channels::{PostComment, PostMessage};

    let (baton, actor) = crate::host::enter(&slug).await?;
    let page = match (ticket, channel) {
        (Some(ticket), None) => {
            baton.execute(&actor, PostComment { ticket: ticket.as_str().into(), content }).await?;
            format!("tickets/{ticket}#activity-end")
        }
        (None, Some(channel)) => {
            baton.execute(&actor, PostMessage { channel: channel.into(), content }).await?;
            format!("channels/{channel}")
        }
        _ => return Err(baton_domain::Refusal::invalid("A message goes to either a ticket or a channel.").into()),
    };
    crate::host::proceed_to(format!("/w/{}/{page}", actor.workspace.slug));
    Ok(())
}

#[component]
pub fn Composer(to: Destination, #[prop(optional, into)] sent: Option<Callback<()>>) -> impl IntoView {
    may_contribute().then(|| form(to, sent))
}

fn form(to: Destination, sent: Option<Callback<()>>) -> AnyView {
    let (workspace, action) = (use_workspace(), ServerAction::<SubmitMessage>::new());
    let area = NodeRef::<html::Textarea>::new();
    let completion = Completion::new(area);
    Effect::new(move || {
        if let (Some(Ok(())), Some(area)) = (action.value().get(), area.get_untracked()) {
            area.set_value("");
            completion.follow_caret();
            sent.inspect(|sent| sent.run(()));
            workspace.live.refresh();
        }
    });

    let is_chat = matches!(to, Destination::Channel(_));
    let (field, target, label, placeholder, verb) = match to {
        Destination::Ticket(key) => ("ticket", key, "Comment", "Leave a comment…", "Comment"),
        Destination::Channel(id) => ("channel", id.to_string(), "Message", "Write a message…", "Send"),
    };
    let on_keydown = move |event: KeyboardEvent| {
        if event.is_composing() || completion.takes(&event) {
            return;
        }
        if !is_chat || event.key() != "Enter" || event.shift_key() {
            return submit_on_ctrl_enter(event);
        }
        event.prevent_default();
        if let Some(form) = area.get().filter(|area| !area.read_only()).and_then(|area| area.form()) {
            _ = form.request_submit();
        }
    };
    view! {
        <ActionForm action attr:class="composer">
            <input type="hidden" name="slug" value=workspace.slug() />
            <input type="hidden" name=field value=target />
            {completion.list()}
            <textarea
                name="content"
                aria-label=label
                aria-autocomplete="list"
                aria-activedescendant=move || completion.active_id()
                placeholder=placeholder
                required
                readonly=action.pending()
                node_ref=area
                on:keydown=on_keydown
                on:input=move |_| completion.follow_caret()
                on:click=move |_| completion.follow_caret()
                on:blur=move |_| completion.close()
            ></textarea>
            <ActionError action />
            <div class="cluster">
                <span class="meta truncate">{move || hint(&completion.before_caret())}</span>
                <button class="button push" disabled=action.pending()>{verb}</button>
            </div>
        </ActionForm>
    }
    .into_any()
}

/// How to write the command that is being typed, or else what can be completed.
fn hint(typed: &str) -> String {
    match SLASH_COMMANDS.iter().find(|(word, ..)| typed.split_whitespace().next() == Some(word)) {
        Some((word, usage, purpose)) => format!("{purpose}: {word} {usage}"),
        None => "/ for commands, @ to mention, # for tickets".to_owned(),
    }
}
