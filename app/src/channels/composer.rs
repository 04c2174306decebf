//! The form that posts in a channel or on a ticket. It also works without the client.

use baton_domain::ids::ChannelId;
use leptos::prelude::*;

use crate::Failure;
use crate::ui::ActionError;
use crate::workspace::{may_contribute, use_workspace};
use crate::writing::{Draft, MarkdownField, Purpose, Writing};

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
    let (field, target, purpose, verb) = match to {
        Destination::Ticket(key) => ("ticket", key, Purpose::Comment, "Comment"),
        Destination::Channel(id) => ("channel", id.to_string(), Purpose::Chat, "Send"),
    };
    let (workspace, action) = (use_workspace(), ServerAction::<SubmitMessage>::new());
    let writing = Writing::new(purpose, Draft::at(&format!("{field}.{target}")));
    Effect::new(move || {
        if let Some(Ok(())) = action.value().get() {
            writing.clear();
            sent.inspect(|sent| sent.run(()));
            workspace.live.refresh();
        }
    });
    view! {
        <ActionForm action attr:class="composer">
            <input type="hidden" name="slug" value=workspace.slug() />
            <input type="hidden" name=field value=target />
            <ActionError action />
            <MarkdownField writing sending=action.pending()>
                <button class="button" disabled=action.pending()>{verb}</button>
            </MarkdownField>
        </ActionForm>
    }
    .into_any()
}
