//! API tokens: the viewer's own and, for an admin, the agents'.

use baton_domain::members::{CreateToken, PrincipalKind, RevokeToken, Token};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::SettingsPage;
use crate::Failure;
use crate::members::{self, name_tag};
use crate::ui::{
    ClientForm, Confirm, Field, Fields, Section, ShownOnce, Submit, Table, Time, forget_when_gone, options,
};
use crate::workspace::{Loaded, may_manage, use_frame, use_workspace};

#[server(prefix = "/fn", endpoint = "tokens", input = Json)]
async fn read_tokens(slug: String) -> Result<Vec<Token>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.tokens(&actor).await?)
}

#[component]
pub fn TokensPage() -> impl IntoView {
    view! {
        <SettingsPage>
            <Loaded follows=|_| vec![] key=|| () read=|slug, ()| read_tokens(slug) children=section />
        </SettingsPage>
    }
}

fn section(items: Signal<Vec<Token>>) -> impl IntoView {
    let (workspace, frame, secret) = (use_workspace(), use_frame().get_untracked(), RwSignal::new(None));
    let made = StoredValue::new(None);
    forget_when_gone(secret, move || items.read().iter().any(|it| Some(it.id) == made.get_value()));
    let create = move |fields: Fields| {
        let token =
            CreateToken { name: fields.text("name"), holder: fields.chosen::<String>("holder").map(Into::into) };
        workspace.run(token).map_ok(move |issued| {
            made.try_set_value(Some(issued.item.id));
            secret.try_set(issued.token.map(|secret| secret.0));
        })
    };
    let agents: Vec<_> = frame.members.into_iter().filter(|member| member.kind == PrincipalKind::Agent).collect();
    let holder = (may_manage() && !agents.is_empty()).then(|| {
        let holders = options(members::select_pairs(&[("", "Me")], &agents), "");
        view! {
            <Field label="Acts as">
                <select class="input" name="holder">
                    {holders}
                </select>
            </Field>
        }
    });
    view! {
        <Section
            title="API tokens"
            text="A token lets a program use the REST API in this workspace, with the rights of whoever it acts as."
        >
            <ClientForm class="inline-form" label="Add a token" submit=create>
                <Field label="Token name">
                    <input class="input" name="name" autocomplete="off" required />
                </Field>
                {holder}
                <Submit>"Create token"</Submit>
            </ClientForm>
            <ShownOnce label="New token" secret />
            <Table columns=&["Name", "Acts as", "Created"] empty="No tokens yet." items key={|it: &Token| it.id} row />
        </Section>
    }
}

fn row(Token { id, name, holder, created_at }: Token) -> AnyView {
    let workspace = use_workspace();
    let (object, confirmed) = (name.clone(), move || workspace.send(RevokeToken { token: id }));
    view! {
        <tr>
            <td class="grow truncate">{name}</td>
            <td>{name_tag(&holder)}</td>
            <td class="muted">
                <Time at=created_at />
            </td>
            <td class="end">
                <Confirm
                    verb="Revoke"
                    object
                    consequence="Whatever uses this token will stop working at once."
                    confirmed
                />
            </td>
        </tr>
    }
    .into_any()
}
