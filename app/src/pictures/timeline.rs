//! A project's Timeline tab.

use baton_domain::live::Topic;
use baton_domain::tickets::TicketRow;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::calendar::Calendar;
use super::picture::Picture;
use super::rescheduling::reschedulable;
use super::show::parts;
use crate::Failure;
use crate::ui::{Pager, use_path_part, use_query};
use crate::workspace::{Loaded, may_edit};

/// The drawing, and what it takes to move its bars.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bars {
    pub picture: Picture,
    pub calendar: Calendar,
    pub tickets: Vec<TicketRow>,
    pub next_cursor: Option<String>,
}

#[server(prefix = "/fn", endpoint = "project_timeline", input = Json)]
async fn read_timeline(
    slug: String,
    project: String,
    #[server(default)] cursor: Option<String>,
) -> Result<Bars, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let paging = baton_domain::page::Paging { limit: Some(baton_domain::limits::PAGE_SIZE), cursor };
    let timeline = baton.project_timeline(&actor, &project.into(), &paging).await?;
    crate::host::aside(move || super::draw::timeline(timeline, &actor)).await
}

#[component]
pub fn TimelineTab() -> impl IntoView {
    let (project, query) = (use_path_part("project"), use_query());
    let content = |bars: Signal<Bars>| {
        let picture = parts(Signal::derive(move || bars.read().picture.clone()));
        view! {
            {reschedulable(bars, may_edit(), picture)}
            <Pager next=Signal::derive(move || bars.read().next_cursor.clone()) />
        }
    };
    view! {
        <Loaded
            follows=|_| vec![Topic::Rows]
            key=move || (project.get(), query.paging().cursor)
            read=|slug, (project, cursor)| read_timeline(slug, project, cursor)
            children=content
        />
    }
}
