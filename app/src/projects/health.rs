//! Whether each project will meet its target. That takes a simulation, so it is read after the table shows.

use baton_domain::ids::ProjectId;
use baton_domain::live::Topic;
use baton_domain::schedule::Health;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Failure;
use crate::ui::effect;
use crate::workspace::use_workspace;

#[server(prefix = "/fn", endpoint = "project_health", input = Json)]
async fn read_health(slug: String) -> Result<Vec<(ProjectId, Health)>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let outlooks = baton.outlooks(&actor, |project| project.target_date.is_some()).await?;
    Ok(outlooks.into_iter().filter_map(|it| Some((it.project.id, it.forecast.health?))).collect())
}

#[derive(Clone, Copy)]
pub struct Healths(RwSignal<Vec<(ProjectId, Health)>>);

impl Healths {
    pub fn follow() -> Self {
        let (workspace, all) = (use_workspace(), RwSignal::default());
        let show = move |answer: Result<_, Failure>| answer.map(|healths| all.try_set(healths)).is_ok();
        let watch = workspace.live.watch(|| vec![Topic::Rows], move || read_health(workspace.slug()), show);
        effect(move || watch.start_over());
        Self(all)
    }

    pub fn badge(self, project: ProjectId) -> Option<AnyView> {
        self.0.read().iter().find(|(id, _)| *id == project).map(|&(_, health)| health_badge(health))
    }
}

pub fn health_badge(health: Health) -> AnyView {
    let class = match health {
        Health::OnTrack => "badge success",
        Health::AtRisk => "badge warning",
        Health::Late => "badge error",
    };
    view! { <span class=class>{health.label()}</span> }.into_any()
}
