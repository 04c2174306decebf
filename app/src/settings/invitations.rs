//! Invitation links, which only admins see.

use baton_domain::members::{Invitation, Invite, RevokeInvitation, Role};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::roles::role_label;
use crate::Failure;
use crate::ui::Ticks;
use crate::ui::{
    ClientForm, Field, Fields, Moment, Section, ShownOnce, Submit, Table, forget_when_gone, options, until_hydrated,
};
use crate::workspace::{Loaded, use_frame, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    /// What a link starts with.
    public_url: String,
    invitations: Vec<Invitation>,
    sends_mail: bool,
}

/// Nothing, for someone who cannot invite.
#[server(prefix = "/fn", endpoint = "invitations", input = Json)]
async fn read_invitations(slug: String) -> Result<Option<Pending>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    if actor.authorize(baton_domain::members::Access::Admin).is_err() {
        return Ok(None);
    }
    let public_url = crate::host::Host::current()?.public_url.to_string();
    Ok(Some(Pending { public_url, invitations: baton.invitations(&actor).await?, sends_mail: baton.sends_mail() }))
}

#[component]
pub fn Invitations() -> impl IntoView {
    view! { <Loaded follows=|_| vec![] key=|| () read=|slug, ()| read_invitations(slug) children=section /> }
}

fn section(pending: Signal<Option<Pending>>) -> Option<impl IntoView> {
    let (workspace, link, public_url) = (use_workspace(), RwSignal::new(None), pending.get_untracked()?.public_url);
    let made = StoredValue::new(None);
    let invite = move |fields: Fields| {
        let role = fields.chosen("role").unwrap_or(Role::Guest);
        let invite = Invite { email: fields.chosen("email"), role, projects: fields.ticked("project") };
        let public_url = public_url.clone();
        workspace.run(invite).map_ok(move |issued| {
            made.try_set_value(Some(issued.item.id));
            link.try_set(issued.token.map(|secret| format!("{public_url}/invite?token={}", secret.0)));
        })
    };
    let roles =
        options(use_frame().read_untracked().role.grantable().map(|role| (role, role_label(role))), Role::Member);
    let projects = crate::projects::select_pairs(&use_frame().read_untracked());
    let items = Signal::derive(move || pending.get().map(|pending| pending.invitations).unwrap_or_default());
    forget_when_gone(link, move || items.read().iter().any(|it| Some(it.id) == made.get_value()));
    let passing_on = match pending.get_untracked()?.sends_mail {
        true => "Give an address, and Baton mails it.",
        false => "This server sends no mail, so pass it on yourself.",
    };
    Some(view! {
        <Section title="Invitations" text=format!("A link admits one person and lasts a week. {passing_on}")>
            <ClientForm class="inline-form" label="Invite someone" submit=invite>
                <Field label="Email (optional)">
                    <input class="input" type="email" name="email" autocomplete="off" />
                </Field>
                <Field label="Role">
                    <select class="input" name="role">
                        {roles}
                    </select>
                </Field>
                <Ticks
                    legend="Projects"
                    name="project"
                    among=projects
                    hint="They join these. A guest sees no others."
                />
                <Submit>"Create invitation"</Submit>
            </ClientForm>
            <ShownOnce label="Invitation link" secret=link />
            <Table
                columns=&["For", "Role", "Expires"]
                empty="No invitation is waiting."
                items
                key={|it: &Invitation| it.id}
                row
            />
        </Section>
    })
}

fn row(Invitation { id, email, role, expires_at, .. }: Invitation) -> AnyView {
    let workspace = use_workspace();
    let invitee = email.unwrap_or_else(|| "Anyone with the link".to_owned());
    let label = format!("Revoke the invitation for {invitee}");
    let revoke = move |_| workspace.send(RevokeInvitation { invitation: id });
    view! {
        <tr>
            <td class="grow truncate">{invitee}</td>
            <td>{role_label(role)}</td>
            <td class="muted">
                <Moment at=expires_at />
            </td>
            <td class="end">
                <button type="button" class="button quiet" aria-label=label disabled=until_hydrated() on:click=revoke>
                    "Revoke"
                </button>
            </td>
        </tr>
    }
    .into_any()
}
