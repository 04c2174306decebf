//! Everything that a key, the selection bar or the palette can do.

use baton_domain::members::Access;
use leptos::prelude::Set;

use self::Deed::{Go, GoBeyond, Listed, OnFocused, Pick, Press, Run, When};
use super::scope::{Scope, step};

use crate::tickets::cursor::Item;
use crate::tickets::{Offer, links, pickers};
use crate::ui::Icon;

pub struct Action {
    pub name: &'static str,
    /// Alternatives, written as [`crate::ui::keycaps`] reads them. Ctrl stands for Cmd too.
    pub shortcuts: &'static [&'static str],
    /// The palette offers the actions that have an icon.
    pub icon: Option<Icon>,
    pub deed: Deed,
}

#[derive(Clone, Copy)]
pub enum Deed {
    Run(fn(Scope)),
    /// Applies where the first function says so. Elsewhere the key is left to the browser.
    When(fn(Scope) -> bool, fn(Scope)),
    OnFocused(fn(Scope, &Item)),
    /// Presses the focused item's button that has this class.
    Press(&'static str),
    /// Opens a property's picker for the targets. The selection bar has a button for each of these.
    Pick(&'static str, Offer),
    Go(&'static str),
    /// To a page that guests do not have.
    GoBeyond(&'static str),
    /// The focused element handles the key, which is here to be listed.
    Listed,
}

pub struct Group {
    pub title: &'static str,
    /// Whether it is kept from viewers.
    edits: bool,
    actions: &'static [Action],
}

const fn key(name: &'static str, shortcuts: &'static [&'static str], deed: Deed) -> Action {
    Action { name, shortcuts, icon: None, deed }
}

const fn command(icon: Icon, name: &'static str, shortcuts: &'static [&'static str], deed: Deed) -> Action {
    Action { name, shortcuts, icon: Some(icon), deed }
}

#[rustfmt::skip]
static GROUPS: [Group; 6] = [
    Group { title: "Edit", edits: true, actions: &[
        command(Icon::Check, "Change status", &["S"], Pick("Status", pickers::statuses)),
        command(Icon::Flag, "Set priority", &["P"], Pick("Priority", pickers::priorities)),
        command(Icon::Person, "Assign", &["A"], Pick("Assignee", pickers::assignees)),
        command(Icon::Label, "Change labels", &["L"], Pick("Labels", pickers::labels)),
        command(Icon::Project, "Move to project", &["Shift+P"], Pick("Project", pickers::projects)),
        command(Icon::Calendar, "Set due date", &["D"], Pick("Due date", pickers::due_dates)),
        command(Icon::Calendar, "Set start date", &["Shift+D"], Pick("Start date", pickers::start_dates)),
        command(Icon::Size, "Set estimate", &["Shift+E"], Pick("Estimate", pickers::estimates)),
        command(Icon::Iteration, "Set iteration", &["I"], Pick("Iteration", pickers::iterations)),
        command(Icon::Tickets, "Set parent", &["M"], Pick("Parent", pickers::parents)),
        command(Icon::Link, "Add relation", &["R"], Pick("Relation", links)),
        command(Icon::List, "Move up in the order", &["Ctrl+↑"], OnFocused(|scope, item| scope.ordering.step(item, -1))),
        command(Icon::List, "Move down in the order", &["Ctrl+↓"], OnFocused(|scope, item| scope.ordering.step(item, 1))),
        command(Icon::List, "Move to the top", &["Ctrl+Shift+↑"], OnFocused(|scope, item| scope.ordering.step(item, isize::MIN))),
        key("Move a card to the next column", &["Shift+←", "Shift+→"], Listed),
        command(Icon::Plus, "New ticket", &["C"], Run(|scope| scope.create.open())),
        command(Icon::Plus, "New ticket from a template", &["Shift+C"], GoBeyond("tickets/new")),
        command(Icon::ChevronRight, "Open the new ticket", &["O"], When(has_created, Scope::open_latest)),
        command(Icon::Undo, "Undo", &["Z", "Ctrl+Z"], Run(|scope| scope.workspace.toasts.undo_latest())),
    ] },
    Group { title: "Select", edits: true, actions: &[
        key("Select or deselect", &["X"], OnFocused(|scope, item| scope.selection.toggle(item))),
        key("Select up to here", &["Shift+X"], OnFocused(|scope, item| scope.selection.extend_to(item))),
        key("Select downwards", &["Shift+J", "Shift+↓"], OnFocused(|scope, _| scope.selection.sweep(true))),
        key("Select upwards", &["Shift+K", "Shift+↑"], OnFocused(|scope, _| scope.selection.sweep(false))),
        command(Icon::Check, "Select all", &["Ctrl+A"], When(can_select, |scope| scope.selection.add_all())),
    ] },
    Group { title: "Move", edits: false, actions: &[
        key("Next", &["J", "↓"], When(has_items, |_| step(true))),
        key("Previous", &["K", "↑"], When(has_items, |_| step(false))),
        key("Unfold, or next column", &["→"], OnFocused(|_, item| item.go_sideways(true))),
        key("Fold, or previous column", &["←"], OnFocused(|_, item| item.go_sideways(false))),
        key("Open", &["Enter"], Listed),
    ] },
    Group { title: "Inbox", edits: false, actions: &[
        key("Mark read", &["U"], Press("mark-read")),
        key("Dismiss", &["E"], Press("dismiss")),
        key("Snooze", &["H"], Press("snooze")),
    ] },
    Group { title: "Go to", edits: false, actions: &[
        command(Icon::Inbox, "Go to Inbox", &["G I"], Go("inbox")),
        command(Icon::Tickets, "Go to Tickets", &["G T"], Go("tickets")),
        command(Icon::Project, "Go to Projects", &["G P"], Go("projects")),
        command(Icon::Calendar, "Go to Timeline", &["G L"], Go("timeline")),
        command(Icon::Iteration, "Go to Iterations", &["G N"], GoBeyond("iterations")),
        command(Icon::Chart, "Go to Report of runs", &["G R"], GoBeyond("reports/runs")),
        command(Icon::Channel, "Go to Channels", &["G C"], GoBeyond("channels")),
        command(Icon::Assignment, "Go to Assignments", &["G W"], GoBeyond("assignments")),
        command(Icon::Agent, "Go to Agents", &["G A"], GoBeyond("agents")),
        command(Icon::Automation, "Go to Automation", &["G O"], GoBeyond("automation")),
        command(Icon::Audit, "Go to Audit", &["G U"], Go("audit")),
        command(Icon::Trash, "Go to Trash", &["G D"], Go("trash")),
        command(Icon::Settings, "Go to Settings", &["G S"], Go("settings")),
        command(Icon::Person, "Go to Members and invite people", &["G M"], Go("settings/members")),
        command(Icon::Download, "Go to Import and export", &["G E"], Go("settings/import")),
    ] },
    Group { title: "Anywhere", edits: false, actions: &[
        key("Commands", &["Ctrl+K"], Run(|scope| scope.palette.open())),
        key("Search", &["/"], Run(Scope::search)),
        key("Submit a form", &["Ctrl+Enter"], Listed),
        key("Back out", &["Esc"], Run(Scope::back_out)),
        command(Icon::Keyboard, "Keyboard shortcuts", &["?"], Run(|scope| scope.help.set(true))),
    ] },
];

/// The groups that the viewer's role allows.
pub fn groups(scope: Scope) -> impl Iterator<Item = &'static Group> {
    GROUPS.iter().filter(move |group| scope.role.allows(Access::Participant) || !group.edits)
}

pub fn actions(scope: Scope) -> impl Iterator<Item = &'static Action> {
    groups(scope).flat_map(move |group| group.offered(scope))
}

impl Group {
    pub fn offered(&self, scope: Scope) -> impl Iterator<Item = &'static Action> + use<> {
        self.actions.iter().filter(move |it| scope.role.sees_beyond_projects() || !matches!(it.deed, GoBeyond(_)))
    }
}

impl Action {
    /// Only moving is worth repeating: a held Z would undo everything.
    pub fn repeats(&self) -> bool {
        self.icon.is_none() && !matches!(self.deed, Press(_)) && !self.shortcuts.contains(&"Esc")
    }

    /// Whether it would do anything, with the page and its focus as they are.
    pub fn applies(&self, scope: Scope) -> bool {
        match self.deed {
            Run(_) | Go(_) | GoBeyond(_) => true,
            When(applies, _) => applies(scope),
            OnFocused(_) => Item::focused().is_some(),
            Press(class) => Item::button(class).is_some(),
            Pick(..) => scope.selection.targets().is_some(),
            Listed => false,
        }
    }

    pub fn run(&self, scope: Scope) {
        match self.deed {
            Run(run) | When(_, run) => run(scope),
            OnFocused(run) => Item::focused().iter().for_each(|item| run(scope, item)),
            Press(class) => Item::button(class).iter().for_each(|button| button.click()),
            Pick(property, offer) => scope.pick(property, offer),
            Go(page) | GoBeyond(page) => scope.workspace.go_to(page),
            Listed => {}
        }
    }
}

fn has_items(_: Scope) -> bool {
    !Item::all().is_empty()
}

fn can_select(_: Scope) -> bool {
    Item::all().iter().any(Item::is_selectable)
}

fn has_created(scope: Scope) -> bool {
    scope.create.latest().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_shortcut_hides_another() {
        let all: Vec<_> = GROUPS.iter().flat_map(|group| group.actions).flat_map(|action| action.shortcuts).collect();
        for shortcut in &all {
            let clashes = all.iter().filter(|other| *other == shortcut || other.starts_with(&format!("{shortcut} ")));
            assert_eq!(clashes.count(), 1, "{shortcut}");
        }
    }
}
