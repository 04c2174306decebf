//! How people and agents appear, and are chosen.

use baton_domain::members::{Member, Principal, PrincipalKind};
use leptos::prelude::*;

use crate::ui::{Choice, Icon, hue};

/// Decorative: whatever shows one also gives the name.
pub fn avatar(principal: Option<&Principal>) -> AnyView {
    match principal {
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
    let class = format!("avatar {kind} {}", hue(name));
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

/// An avatar, a name and, for an agent, a badge.
pub fn name_tag(principal: &Principal) -> AnyView {
    let badge = (principal.kind == PrincipalKind::Agent).then(|| view! { <span class="badge">"Agent"</span> });
    view! {
        <span class="cluster">
            {avatar(Some(principal))} <span class="truncate">{principal.name.clone()}</span> {badge}
        </span>
    }
    .into_any()
}

pub fn choice(member: &Member, pick: impl Fn(Principal) + Send + Sync + 'static) -> Choice {
    let (shown, picked) = (member.principal(), member.principal());
    Choice::new(&member.name, move || pick(picked.clone())).lead(move || avatar(Some(&shown)))
}

/// Values and labels for a select, after the given ones.
pub fn select_pairs(first: &[(&str, &str)], members: &[Member]) -> Vec<(String, String)> {
    let first = first.iter().map(|&(value, label)| (value.to_owned(), label.to_owned()));
    first.chain(members.iter().map(|member| (member.id.to_string(), member.name.clone()))).collect()
}

/// Values and labels for those who have left, whose past work can still be looked up.
pub fn former_pairs<'a>(former: impl Iterator<Item = &'a Principal>) -> impl Iterator<Item = (String, String)> {
    former.map(|it| (it.id.to_string(), format!("{} (removed)", it.name)))
}
