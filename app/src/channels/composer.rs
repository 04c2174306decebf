//! The form that posts in a channel or on a ticket. It also works without the client.

use baton_domain::channels::{PostComment, PostMessage};
use baton_domain::ids::{ChannelId, PrincipalId};
use futures::TryFutureExt;
use leptos::prelude::*;

use crate::Failure;
use crate::ui::{ActionError, ClientForm, Submit};
use crate::workspace::{Order, may_edit};
use crate::writing::{Draft, MarkdownField, Purpose, Writing, plain_form_fields};

#[derive(Clone)]
pub enum Destination {
    /// By its key.
    Ticket(String),
    Channel(ChannelId),
}

impl Destination {
    fn post(&self, content: String) -> Order {
        match self {
            Self::Ticket(key) => PostComment { ticket: key.as_str().into(), content }.into(),
            Self::Channel(id) => PostMessage { channel: (*id).into(), content }.into(),
        }
    }
}

/// For a browser without the client.
#[server(prefix = "/fn", endpoint = "comment")]
async fn submit_message(
    slug: String,
    author: Option<PrincipalId>,
    key: Option<String>,
    ticket: Option<String>,
    channel: Option<ChannelId>,
    content: String,
) -> Result<(), Failure> {
    let (baton, actor) = crate::host::enter_as(&slug, author).await?;
    let (page, to) = match (ticket, channel) {
        (Some(ticket), None) => (format!("tickets/{ticket}#activity-end"), Destination::Ticket(ticket)),
        (None, Some(channel)) => (format!("channels/{channel}"), Destination::Channel(channel)),
        _ => return Err(baton_domain::Refusal::invalid("A message goes to either a ticket or a channel.").into()),
    };
    let order = to.post(content);
    baton.run(&actor, order.command()?, crate::host::form_key(key, &order)).await?;
    crate::host::proceed_to(format!("/w/{}/{page}", actor.workspace.slug));
    Ok(())
}

#[component]
pub fn Composer(to: Destination, #[prop(optional, into)] sent: Option<Callback<()>>) -> impl IntoView {
    may_edit().then(|| form(to, sent))
}

fn form(to: Destination, sent: Option<Callback<()>>) -> AnyView {
    let (field, target, purpose, verb) = match to.clone() {
        Destination::Ticket(key) => ("ticket", key, Purpose::Comment, "Comment"),
        Destination::Channel(id) => ("channel", id.to_string(), Purpose::Chat, "Send"),
    };
    let writing = Writing::new(purpose, Draft::at(&format!("{field}.{target}")));
    let submit = move |_| {
        let to = to.clone();
        writing.send_each(move |text| to.post(text)).map_ok(move |()| _ = sent.map(|sent| sent.try_run(())))
    };
    view! {
        <ClientForm class="composer" label=verb action="/fn/comment" keep=true submit>
            {plain_form_fields()}
            <input type="hidden" name=field value=target />
            <ActionError action={ServerAction::<SubmitMessage>::new()} />
            <MarkdownField writing>
                <Submit class="button">{verb}</Submit>
            </MarkdownField>
        </ClientForm>
    }
    .into_any()
}
