//! The list of keys.

use leptos::prelude::*;

use super::actions::{Action, Group, groups};
use super::scope::Scope;
use crate::ui::{Dialog, keycaps};

#[component]
pub fn Help(scope: Scope) -> impl IntoView {
    let line = |action: &Action| {
        let shortcuts = action.shortcuts.iter().map(|shortcut| keycaps(shortcut)).collect_view();
        view! {
            <div>
                <dt>{action.name}</dt>
                <dd>{shortcuts}</dd>
            </div>
        }
    };
    let section = move |group: &'static Group| {
        view! {
            <section>
                <h3>{group.title}</h3>
                <dl>{group.offered(scope).map(line).collect_view()}</dl>
            </section>
        }
    };
    view! {
        <Dialog title="Keyboard shortcuts" open=scope.help>
            <div class="shortcuts">{groups(scope).map(section).collect_view()}</div>
        </Dialog>
    }
}
