//! The people of the workspace, and their roles.

use baton_domain::members::{Member, PrincipalKind, RemoveMember, SetRole};
use leptos::prelude::*;

use super::SettingsPage;
use super::invitations::Invitations;
use super::roles::role_label;
use crate::failure::leave_for;
use crate::members::name_tag;
use crate::ui::{Choice, Choices, Confirm, Icon, Picker, Section, Table};
use crate::workspace::{Framed, use_frame, use_workspace};

#[component]
pub fn MembersPage() -> impl IntoView {
    view! {
        <SettingsPage>
            <Framed>
                <People />
            </Framed>
            <Invitations />
        </SettingsPage>
    }
}

#[component]
fn People() -> impl IntoView {
    let frame = use_frame();
    let people = move || {
        frame.read().members.iter().filter(|member| member.kind == PrincipalKind::Human).cloned().collect::<Vec<_>>()
    };
    view! {
        <Section
            title="Members"
            text="Guests work in their own projects. Viewers read. Members work on tickets and projects. \
            Admins and owners also manage people and agents."
        >
            <Table
                columns=&["Name", "Role"]
                empty="Nobody is here."
                items=Signal::derive(people)
                key={|it: &Member| (it.id, it.role, it.name.clone())}
                row=person
            />
        </Section>
    }
}

fn person(member: Member) -> AnyView {
    let (workspace, frame) = (use_workspace(), use_frame().read_untracked());
    let (id, role, own_role) = (member.id, member.role, frame.role);
    let manageable = own_role.grantable().any(|it| it == role);

    let is_me = frame.is_me(&member);
    let choices = Choices::among("Change role", move || {
        let set = move |to| move || workspace.send(SetRole { member: id.into(), role: to });
        let choice = move |to| match is_me && to != role {
            true => Choice::leading_to(
                role_label(to),
                Choices::among("You cannot undo this yourself", move || {
                    let give_up = Choice::new(format!("Change my role to {}", role_label(to)), set(to));
                    vec![Choice::new(format!("Stay {}", role_label(role)), || ()), give_up]
                }),
            ),
            false => Choice::new(role_label(to), set(to)).selected(to == role),
        };
        own_role.grantable().map(choice).collect()
    });
    let remove = if is_me {
        let leave = move || {
            workspace.is_leaving.set_value(true);
            workspace.send_then(RemoveMember { member: id.into() }, |()| leave_for("/"));
        };
        let consequence = "Your tickets stay assigned to you, and you will need a new invitation to come back.";
        Some(view! { <Confirm verb="Leave" object="the workspace" consequence confirmed=leave /> }.into_any())
    } else {
        let (object, remove) = (member.name.clone(), move || workspace.send(RemoveMember { member: id.into() }));
        let consequence = format!("{object} will lose access at once, and their tokens will stop working.");
        manageable.then(|| view! { <Confirm verb="Remove" object consequence confirmed=remove /> }.into_any())
    };
    let label = format!("Role of {}: {}", member.name, role_label(role));
    view! {
        <tr>
            <td class="grow">
                <span class="cluster">
                    {name_tag(&member.principal())} <span class="muted truncate wide-only">{member.email}</span>
                </span>
            </td>
            <td>
                <Picker class="property" read_only=!manageable label choices>
                    {role_label(role)}
                    {manageable.then(|| Icon::ChevronDown.view())}
                </Picker>
            </td>
            <td class="end">{remove}</td>
        </tr>
    }
    .into_any()
}
