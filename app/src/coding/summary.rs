//! A change, its check and its pull request in a few lines. The server draws them.

use baton_domain::assignments::Assignment;
use baton_domain::coding::{Check, Checks, CodeChange, Landing, LinkedPullRequest, PullState, latest_change, visible};
use baton_domain::delegation::dollars;
use baton_domain::members::Workspace;
use leptos::prelude::*;

use crate::ui::{Icon, Markup, counted};

/// Of a ticket's runs, newest first.
pub fn of_ticket(runs: &[Assignment], workspace: &Workspace) -> Option<Markup> {
    let achieved = runs.iter().find(|run| run.achievement().is_some());
    of_run(latest_change(runs).map(|(run, _)| run).or(achieved)?, Some(workspace))
}

/// With a workspace, it links to the diff there.
pub fn of_run(run: &Assignment, workspace: Option<&Workspace>) -> Option<Markup> {
    if run.change.is_none() && run.check.is_none() {
        return None;
    }
    let link = workspace.map(|workspace| format!("/w/{}/assignments/{}/diff", workspace.slug, run.id));
    let cost = run.cost_cents.map_or("Cost not reported".into(), |cents| format!("Cost {}", dollars(cents)));
    let view = view! {
        {run.change.as_ref().map(|change| branch(change, link))}
        {run.check.as_ref().map(check)}
        <p class="meta">{cost}</p>
        {run.change.as_ref().and_then(|change| landing(change, &run.agent))}
    };
    Some(Markup::of(view.into_any()))
}

pub fn lines_changed(additions: u32, deletions: u32) -> AnyView {
    view! {
        <span class="color-green">{format!("+{additions}")}</span>
        <span class="color-red">{format!("−{deletions}")}</span>
    }
    .into_any()
}

fn branch(CodeChange { branch, .. }: &CodeChange, link: Option<String>) -> AnyView {
    let link = link.filter(|_| branch.files > 0).map(|url| {
        view! {
            <a class="button push" href=url>
                "See the changes"
            </a>
        }
    });
    view! {
        <div class="change-line">
            {Icon::PullRequest.view()} <code>{visible(&branch.name)}</code>
            <code class="muted" title=branch.commit.clone()>
                {branch.short_commit().to_owned()}
            </code> <span>{counted(branch.files.into(), "file")}</span>
            {lines_changed(branch.additions, branch.deletions)} {link}
        </div>
    }
    .into_any()
}

fn check(Check { command, passed, tries, output }: &Check) -> AnyView {
    let (class, outcome) = if *passed { ("badge success", "Check passed") } else { ("badge error", "Check failed") };
    let tries = if *tries > 1 { format!(", {tries} times") } else { String::new() };
    view! {
        <details class="more" open=!*passed>
            <summary>
                {Icon::ChevronRight.view()} <span class=class>{outcome}</span> <span>
                    <code>{command.clone()}</code>
                    {format!(" was run by the runner{tries}.")}
                </span>
            </summary>
            <pre class="terminal" tabindex="0">
                {if output.is_empty() { "It printed nothing.".into() } else { output.clone() }}
            </pre>
        </details>
    }
    .into_any()
}

fn landing(change: &CodeChange, agent: &str) -> Option<AnyView> {
    let (base, by) = (&change.branch.base, change.approved_by.as_ref().map_or("Baton", |by| &by.name));
    let (class, text) = match change.landing {
        Landing::Merged => ("notice success", format!("Merged into {base}.")),
        Landing::Approved if change.branch.repository.is_some() => {
            ("notice", format!("Approved by {by}. The ticket is done when its pull request is merged."))
        }
        Landing::Approved => (
            "notice",
            format!("Approved by {by}. The ticket is done when the runner of {agent} has merged it into {base}."),
        ),
        Landing::Shelved => ("notice warning", change.obstacle.clone()?),
        Landing::Proposed => return None,
    };
    Some(view! { <p class=format!("{class} as-typed")>{text}</p> }.into_any())
}

/// Each link whose state is known, with its badges.
pub fn pull_requests(links: Vec<LinkedPullRequest>) -> Vec<(String, Markup)> {
    let badges = |LinkedPullRequest { url, state, checks, .. }| {
        let state: PullState = state?;
        let class = match state {
            PullState::Merged => "badge success",
            PullState::Open => "badge accent",
            PullState::Draft | PullState::Closed => "badge",
        };
        let checks = checks.map(|checks| {
            let class = match checks {
                Checks::Passing => "badge success",
                Checks::Pending => "badge warning",
                Checks::Failing => "badge error",
            };
            view! { <span class=class>{format!("Checks {checks}")}</span> }
        });
        Some((
            url,
            Markup::of(
                view! {
                    <span class=class>{state.label()}</span>
                    {checks}
                }
                .into_any(),
            ),
        ))
    };
    links.into_iter().filter_map(badges).collect()
}
