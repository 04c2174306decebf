//! All the work that grew from one request, as a tree. The server draws it.

use baton_domain::assignments::{Assignment, AssignmentFilter};
use baton_domain::delegation::dollars;
use baton_domain::ids::AssignmentId;
use baton_domain::limits::PAGE_SIZE;
use baton_domain::members::{Actor, Workspace};
use baton_domain::page::{Page, Paging};
use baton_workflow::Baton;
use leptos::prelude::*;

use crate::assignments::run_badge;
use crate::members::avatar;
use crate::ui::Markup;

/// The tree around an assignment, unless no agent in it has delegated.
pub async fn around(baton: &Baton, actor: &Actor, work: &Assignment) -> baton_workflow::Result<Option<Markup>> {
    let filter = AssignmentFilter { root: Some(work.chain.root), ..AssignmentFilter::default() };
    let page = baton.assignments(actor, &filter, &Paging::first(PAGE_SIZE)).await?;
    Ok(among(&page, std::slice::from_ref(work), &actor.workspace))
}

/// A tree for each request behind `runs` in which an agent has delegated. `page` is the work that has the same roots.
/// Both are newest first.
pub fn among(page: &Page<Assignment>, runs: &[Assignment], workspace: &Workspace) -> Option<Markup> {
    let is_latest =
        |run: &&Assignment| runs.iter().find(|it| it.chain.root == run.chain.root).map(|it| it.id) == Some(run.id);
    let request = |run: &Assignment| {
        let all: Vec<_> = page.items.iter().filter(|it| it.chain.root == run.chain.root).cloned().collect();
        all.iter().find(|it| it.chain.depth() > 0)?;
        let starter = run.chain.started_by.as_ref();
        let name = starter.map_or("Baton".to_owned(), |person| person.name.clone());
        Some(view! {
            <p class="hop">{avatar(starter)} <b class="truncate">{name}</b></p>
            {below(None, &all, run.id, workspace)}
        })
    };
    let requests: Vec<_> = runs.iter().rev().filter(is_latest).filter_map(request).collect();
    requests.first()?;
    let tree = view! {
        <section class="delegations" aria-label="Delegation chain">
            <div class="section-heading">
                <h2>"Delegation chain"</h2>
                {page.next_cursor.is_some().then(|| view! { <span class="meta">"Only the latest work"</span> })}
            </div>
            {requests}
        </section>
    };
    Some(Markup::of(tree.into_any()))
}

/// `all` is newest first. Work whose parent is not among them goes at the top.
fn below(
    parent: Option<AssignmentId>,
    all: &[Assignment],
    current: AssignmentId,
    workspace: &Workspace,
) -> Option<AnyView> {
    let is_listed = |id: &AssignmentId| all.iter().any(|it| it.id == *id);
    let item = |work: &Assignment| {
        let (worker, url) = (work.chain.agents.last(), format!("/w/{}/assignments/{}", workspace.slug, work.id));
        let (is_current, cost) = (work.id == current, work.cost_cents);
        view! {
            <li>
                <a class="hop" href=url aria-current=is_current.then_some("true")>
                    {avatar(worker)}
                    <b class="truncate">{worker.map(|worker| worker.name.clone())}</b>
                    <span class="meta wide-only">{work.ticket.clone()}</span>
                    <span class="hop-task truncate">{work.headline()}</span>
                    {run_badge(work.status, work.rejected)}
                    <span class="hop-cost" class:muted=cost.is_none()>
                        {cost.map_or("Unknown".into(), dollars)}
                    </span>
                </a>
                {below(Some(work.id), all, current, workspace)}
            </li>
        }
        .into_any()
    };
    let items: Vec<_> =
        all.iter().rev().filter(|work| work.chain.parent.filter(is_listed) == parent).map(item).collect();
    (!items.is_empty()).then(|| view! { <ul>{items}</ul> }.into_any())
}
