//! A view's true counts. Those that take a scan are read after the page shows, and not at every event.

use std::time::Duration;

use baton_domain::views::{Counts, Listing, Measure};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use crate::Failure;
use crate::ui::counted;
use crate::workspace::{sleep, use_workspace};

const PAUSE: Duration = Duration::from_secs(1);

#[server(prefix = "/fn", endpoint = "ticket_counts", input = Json)]
async fn read_counts(slug: String, settings: String, #[server(default)] measure: Measure) -> Result<Counts, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let settings: baton_domain::views::ViewSettings = settings.parse()?;
    Ok(baton.count_tickets(&actor, &settings.filter, settings.grouping(), measure).await?)
}

pub fn tickets(listing: Signal<Listing>, settings: Memo<String>) -> Memo<Option<Counts>> {
    let counted = follow(listing, settings, Measure::Tickets, |listing| listing.counts.is_none());
    Memo::new(move |_| listing.read().counts.clone().or_else(|| counted.get()))
}

/// A team that gives no estimates never pays for their sums.
pub fn points(listing: Signal<Listing>, settings: Memo<String>) -> Memo<Option<Counts>> {
    let counted = follow(listing, settings, Measure::Points, |listing| listing.has_estimates);
    Memo::new(move |_| counted.get().filter(|_| listing.read().has_estimates))
}

/// "13 points", unless there are none.
pub fn in_points(points: Memo<Option<Counts>>, of: impl Fn(&Counts) -> i64) -> Option<String> {
    points.read().as_ref().map(of).filter(|&sum| sum > 0).map(|sum| counted(sum, "point"))
}

fn follow(
    listing: Signal<Listing>,
    settings: Memo<String>,
    measure: Measure,
    is_wanted: fn(&Listing) -> bool,
) -> RwSignal<Option<Counts>> {
    let (workspace, counted) = (use_workspace(), RwSignal::new(None));
    let lacking = Memo::new(move |_| is_wanted(&listing.read()));
    let (stale, counting) = (StoredValue::new(false), StoredValue::new(false));
    let recount = move || {
        stale.set_value(lacking.get_untracked());
        if std::mem::replace(&mut *counting.write_value(), true) {
            return;
        }
        spawn_local(async move {
            while stale.try_update_value(std::mem::take) == Some(true) {
                // The listing's own read reports a failure, and the next change brings another count.
                if let Ok(counts) = read_counts(workspace.slug(), settings.get_untracked(), measure).await {
                    counted.try_set(Some(counts));
                }
                sleep(PAUSE).await;
            }
            counting.try_set_value(false);
        });
    };
    Effect::watch(move || lacking.get(), move |_, _, _| recount(), true);
    workspace.live.watch(
        move || listing.read().follows.clone(),
        || async {},
        move |()| {
            recount();
            true
        },
    );
    counted
}

/// "12,345".
pub fn figure(count: i64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", figure(count / 1000), count % 1000),
    }
}
