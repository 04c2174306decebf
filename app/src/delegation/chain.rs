//! All the work that grew from one request, as a tree.

use baton_domain::assignments::AssignmentStatus;
use baton_domain::delegation::dollars;
use baton_domain::ids::AssignmentId;
use baton_domain::members::Principal;
#[cfg(feature = "ssr")]
use baton_domain::{assignments::Assignment, members::Actor};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::assignments::status_badge;
use crate::members::avatar;
use crate::workspace::use_workspace;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delegations {
    started_by: Option<Principal>,
    branches: Vec<Branch>,
    /// The assignment from which the tree is seen.
    current: AssignmentId,
    /// Whether older work was left out.
    cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Branch {
    id: AssignmentId,
    worker: Option<Principal>,
    ticket: Option<String>,
    headline: String,
    status: AssignmentStatus,
    cost_cents: Option<i64>,
    branches: Vec<Branch>,
}

#[cfg(feature = "ssr")]
impl Delegations {
    /// The tree around an assignment, unless no agent in it has delegated.
    pub async fn around(
        baton: &baton_workflow::Baton,
        actor: &Actor,
        work: &Assignment,
    ) -> baton_workflow::Result<Option<Self>> {
        use baton_domain::{assignments::AssignmentFilter, limits::PAGE_SIZE, page::Paging};

        let filter = AssignmentFilter { root: Some(work.chain.root), ..AssignmentFilter::default() };
        let page = baton.assignments(actor, &filter, &Paging::first(PAGE_SIZE)).await?;
        Ok(Self::among(&page, work))
    }

    /// `page` is the work that has the same root.
    pub fn among(page: &baton_domain::page::Page<Assignment>, work: &Assignment) -> Option<Self> {
        page.items.iter().any(|it| it.chain.depth() > 0).then(|| Self {
            started_by: work.chain.started_by.clone(),
            branches: Branch::below(None, &page.items),
            current: work.id,
            cut: page.next_cursor.is_some(),
        })
    }
}

#[cfg(feature = "ssr")]
impl Branch {
    /// `all` is newest first. Work whose parent is not among them goes at the top.
    fn below(parent: Option<AssignmentId>, all: &[Assignment]) -> Vec<Self> {
        let is_listed = |id: &AssignmentId| all.iter().any(|it| it.id == *id);
        let children = all.iter().rev().filter(|work| work.chain.parent.filter(is_listed) == parent);
        let branch = |work: &Assignment| Self {
            id: work.id,
            worker: work.chain.agents.last().cloned(),
            ticket: work.ticket.clone(),
            headline: work.headline(),
            status: work.status,
            cost_cents: work.cost_cents,
            branches: Self::below(Some(work.id), all),
        };
        children.map(branch).collect()
    }
}

#[component]
pub fn ChainTree(chain: Memo<Option<Delegations>>) -> impl IntoView {
    move || chain.get().map(tree)
}

fn tree(Delegations { started_by, branches, current, cut }: Delegations) -> AnyView {
    let name = started_by.as_ref().map_or("Baton".to_owned(), |person| person.name.clone());
    view! {
        <section class="delegations" aria-label="Delegation chain">
            <div class="section-heading">
                <h2>"Delegation chain"</h2>
                {cut.then(|| view! { <span class="meta">"Only the latest work"</span> })}
            </div>
            <p class="hop">{avatar(started_by.as_ref())} <b class="truncate">{name}</b></p>
            {list(branches, current)}
        </section>
    }
    .into_any()
}

fn list(branches: Vec<Branch>, current: AssignmentId) -> AnyView {
    let workspace = use_workspace();
    let item = |Branch { id, worker, ticket, headline, status, cost_cents, branches }| {
        view! {
            <li>
                <a class="hop" href=workspace.run_log_url(id) aria-current=(id == current).then_some("true")>
                    {avatar(worker.as_ref())}
                    <b class="truncate">{worker.map(|worker| worker.name)}</b>
                    <span class="meta wide-only">{ticket}</span>
                    <span class="hop-task truncate">{headline}</span>
                    {status_badge(status)}
                    <span class="hop-cost" class:muted=cost_cents.is_none()>
                        {cost_cents.map_or("Unknown".into(), dollars)}
                    </span>
                </a>
                {(!branches.is_empty()).then(|| list(branches, current))}
            </li>
        }
    };
    view! { <ul>{branches.into_iter().map(item).collect_view()}</ul> }.into_any()
}
