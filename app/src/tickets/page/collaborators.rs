//! Who works on a ticket, by role.

use baton_domain::collaborators::{Collaborator, CollaboratorRole, RemoveCollaborator, SetCollaborator};
use baton_domain::tickets::Ticket;
use leptos::prelude::*;

use crate::members::{self, name_tag};
use crate::rail::{Section, group, item};
use crate::ui::{Choice, Choices};
use crate::workspace::{use_frame, use_workspace};

pub fn label(role: CollaboratorRole) -> &'static str {
    match role {
        CollaboratorRole::Assignee => "Assignee",
        CollaboratorRole::Collaborator => "Collaborator",
        CollaboratorRole::Reviewer => "Reviewer",
    }
}

#[component]
pub fn Collaborators(ticket: Memo<Ticket>, all: Memo<Vec<Collaborator>>) -> impl IntoView {
    let id = ticket.read_untracked().id;
    let (workspace, frame) = (use_workspace(), use_frame());
    let candidates = move |role| {
        Choices::among("Choose a person or an agent", move || {
            let give_role = move |who: baton_domain::members::Principal| {
                workspace.send(SetCollaborator { ticket: id.into(), principal: who.id.into(), role });
            };
            let has_role = |id| all.read().iter().any(|it| it.principal_id == id && it.role == role);
            frame
                .read()
                .members
                .iter()
                .map(|member| members::choice(member, give_role).selected(has_role(member.id)))
                .collect()
        })
    };
    let roles = Choices::among("Choose a role", move || {
        CollaboratorRole::ALL.iter().map(|&role| Choice::leading_to(label(role), candidates(role))).collect()
    });

    let row = move |collaborator: &Collaborator| {
        let principal = collaborator.principal_id;
        // The ticket's own assignee is changed in its field.
        if ticket.read().assignee.as_ref().is_some_and(|it| it.id == principal) && !collaborator.is_reviewer() {
            return view! { <li class="rail-item">{name_tag(&collaborator.principal())}</li> }.into_any();
        }
        let remove = move || workspace.send(RemoveCollaborator { ticket: id.into(), principal: principal.into() });
        item(name_tag(&collaborator.principal()), &collaborator.name, remove)
    };
    let groups = move || {
        let with_role = |&role| group(label(role), all.read().iter().filter(|it| it.role == role).map(row).collect());
        CollaboratorRole::ALL.iter().map(with_role).collect_view()
    };
    view! {
        <Section
            title="Collaborators"
            add=("Add collaborator", roles)
            empty=Signal::derive(move || all.read().is_empty())
        >
            {groups}
        </Section>
    }
}
