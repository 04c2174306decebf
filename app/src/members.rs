//! How people and agents appear, and are chosen.

use baton_domain::members::{Member, Principal, PrincipalKind};
use baton_domain::tickets::TicketRow;
use leptos::prelude::*;

use crate::ui::{Choice, Icon, hue};
use crate::workspace::{has_left, use_frame};

/// Decorative: whatever shows one also gives the name.
pub fn avatar(principal: Option<&Principal>) -> AnyView {
    match principal {
        Some(principal) if has_left(principal.id) => face(&principal.name, principal.kind, "hue-gray removed"),
        Some(principal) => named_avatar(&principal.name, principal.kind),
        None => view! {
            <span class="avatar nobody" aria-hidden="true">
                {Icon::Person.view()}
            </span>
        }
        .into_any(),
    }
}

pub fn named_avatar(name: &str, kind: PrincipalKind) -> AnyView {
    face(name, kind, hue(name))
}

fn face(name: &str, kind: PrincipalKind, look: &str) -> AnyView {
    let class = format!("avatar {kind} {look}");
    let initials = name.split([' ', '-', '_']).filter_map(|word| word.chars().next()).take(2);
    let face = match kind {
        PrincipalKind::Human => initials.flat_map(char::to_uppercase).collect::<String>().into_any(),
        PrincipalKind::Agent => Icon::Agent.view(),
    };
    view! {
        <span class=class aria-hidden="true">
            {face}
        </span>
    }
    .into_any()
}

/// With a mark, if they are no longer in the workspace.
pub fn name_of(principal: &Principal) -> String {
    if has_left(principal.id) { as_removed(principal) } else { principal.name.clone() }
}

fn as_removed(principal: &Principal) -> String {
    format!("{} (removed)", principal.name)
}

pub fn assignee_of(ticket: &TicketRow) -> String {
    ticket.assignee.as_ref().map(name_of).or(ticket.external_assignee.clone()).unwrap_or("Unassigned".into())
}

/// With their address, if another has the same name.
fn distinct_name(member: &Member, all: &[Member]) -> String {
    match member.email.as_ref().filter(|_| all.iter().any(|it| it.id != member.id && it.name == member.name)) {
        Some(address) => format!("{} ({address})", member.name),
        None => member.name.clone(),
    }
}

/// An avatar, a name and, for an agent, a badge.
pub fn name_tag(principal: &Principal) -> AnyView {
    let badge = (principal.kind == PrincipalKind::Agent).then(|| view! { <span class="badge">"Agent"</span> });
    view! {
        <span class="cluster">
            {avatar(Some(principal))} <span class="truncate">{name_of(principal)}</span> {badge}
        </span>
    }
    .into_any()
}

pub fn choice(member: &Member, pick: impl Fn(Principal) + Send + Sync + 'static) -> Choice {
    let (shown, picked) = (member.principal(), member.principal());
    let name = distinct_name(member, &use_frame().read_untracked().members);
    Choice::new(name, move || pick(picked.clone())).lead(move || avatar(Some(&shown)))
}

/// Values and labels for a select, after the given ones.
pub fn select_pairs(first: &[(&str, &str)], members: &[Member]) -> Vec<(String, String)> {
    let first = first.iter().map(|&(value, label)| (value.to_owned(), label.to_owned()));
    first.chain(members.iter().map(|member| (member.id.to_string(), distinct_name(member, members)))).collect()
}

/// Values and labels for those who have left, whose past work can still be looked up.
pub fn former_pairs<'a>(former: impl Iterator<Item = &'a Principal>) -> impl Iterator<Item = (String, String)> {
    former.map(|it| (it.id.to_string(), as_removed(it)))
}
