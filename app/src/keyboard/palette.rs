//! The command palette: one field that finds actions, pages, views, projects, channels and tickets.

use super::scope::Palette;
use baton_domain::channels::ChannelTag;
use baton_domain::projects::ProjectTag;
use baton_domain::tickets::TicketRow;
use futures::future::OptionFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::actions::{Action, Deed, actions};
use super::scope::Scope;
use crate::channels::read_channels;
use crate::projects::project_icon;
use crate::theme::{ChosenTheme, Theme};
use crate::tickets::{search, subject, ticket_choice};
use crate::ui::{Choice, Choices, Icon, Listing, Panel, ranked, until_hydrated};
use crate::views::NamedView;
use crate::workspace::use_frame;

/// Of views, of projects and of channels, so that tickets are not pushed out of sight.
const MOST_OF_A_KIND: usize = 5;

#[component]
pub fn PaletteButton() -> impl IntoView {
    let palette: Palette = expect_context();
    view! {
        <button
            type="button"
            class="button quiet"
            aria-label="Commands"
            aria-haspopup="dialog"
            title="Commands and search (Ctrl+K)"
            disabled=until_hydrated()
            on:click=move |_| palette.open()
        >
            {Icon::Search.view()}
        </button>
    }
}

#[component]
pub fn OpenPalette(scope: Scope) -> impl IntoView {
    let Palette(open) = scope.palette;
    let closed = Callback::new(move |()| open.set(false));
    move || open.get().then(|| view! { <Panel closed choices=untrack(|| choices(scope)) /> })
}

fn choices(scope: Scope) -> Choices {
    let (workspace, frame) = (scope.workspace, use_frame());
    // Which actions apply depends on focus, so it is settled before the palette takes that.
    let commands = StoredValue::new(commands(scope));
    let project = move |project: &ProjectTag| {
        let (page, color) = (format!("projects/{}", project.id), project.color);
        Choice::new(&project.name, move || workspace.go_to(&page)).lead(move || project_icon(color))
    };
    let view = move |view: NamedView| {
        let (page, icon) = (view.page(), view.icon());
        Choice::new(view.name, move || workspace.go_to(&page)).lead(move || icon.view())
    };
    let channel = move |channel: &ChannelTag| {
        let page = format!("channels/{}", channel.id);
        Choice::new(&channel.name, move || workspace.go_to(&page)).lead(|| Icon::Channel.view())
    };
    let open = move |ticket: &TicketRow| workspace.go_to(&format!("tickets/{}", ticket.key));
    let offer = Callback::new(move |found: Vec<_>| found.into_iter().map(|it| ticket_choice(it, open)).collect());

    // A failure here would fail the search for tickets too, which reports it.
    let channels = RwSignal::new(None::<Vec<ChannelTag>>);
    let read = OptionFuture::from(scope.role.sees_beyond_projects().then(|| read_channels(workspace.slug(), false)));
    spawn_local(async move { _ = channels.try_set(Some(read.await.and_then(Result::ok).unwrap_or_default())) });

    Choices::searched("Type a command or search", move |typed| {
        let tickets = search(typed, offer);
        Signal::derive(move || {
            let (typed, frame, channels) = (typed.read(), frame.read(), channels.read());
            let closest = |all: Vec<Choice>| ranked(all, &typed).into_iter().take(MOST_OF_A_KIND);
            let mut own = commands.get_value();
            own.extend(closest(NamedView::all(&frame).map(view).collect()));
            own.extend(closest(frame.projects.iter().map(|(it, _)| project(it)).collect()));
            own.extend(closest(channels.iter().flatten().map(channel).collect()));
            let mut own = ranked(own, &typed);
            if channels.is_none() {
                return Listing::Pending(own);
            }
            // Tickets come later and are added below, so that nothing moves under a finger that is about to press Enter.
            let mut listing = tickets.get();
            own.append(listing.choices());
            *listing.choices() = own;
            listing
        })
    })
}

fn commands(scope: Scope) -> Vec<Choice> {
    let targets = scope.selection.targets().map(|(tickets, _)| subject(tickets.iter())).unwrap_or_default();
    let choice = |action: &'static Action| {
        let icon = action.icon.filter(|_| action.applies(scope))?;
        let note = matches!(action.deed, Deed::Pick(..)).then(|| targets.clone());
        let choice = Choice::new(action.name, move || action.run(scope)).note(note);
        Some(choice.lead(move || icon.view()).shortcut(action.shortcuts.first().copied()))
    };
    let chosen = expect_context::<ChosenTheme>();
    let theme = |theme: Theme| Choice::new(theme.label(), move || chosen.set(theme)).lead(move || theme.icon().view());
    actions(scope).filter_map(choice).chain(Theme::ALL.map(theme)).collect()
}
