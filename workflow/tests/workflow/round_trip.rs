//! An export imports into an empty workspace, and nothing is lost on the way.

use std::collections::BTreeMap;

use baton_connectors::native::{Line, VERSION};
use baton_domain::{
    Command,
    import::{ImportedProject, ImportedTicket},
};
use futures::TryStreamExt;
use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};
use serde_json::{Value, json};

use crate::{random_commands, shorthand::*};

fn fields() -> impl Strategy<Value = Value> {
    let text = || "[a-zé=\"'<,;\\\\😀]([a-z \n\t\"#*\u{2028}]{0,20}[a-z])?";
    let due = select(vec![None, Some("2026-04-01"), Some("2024-02-29")]);
    let assignee = select(vec![None, Some("owner@example.com")]);
    let pulls = prop::collection::btree_set("https://example\\.com/pull/[1-9]", 0..3);
    ("[A-Zé=\"😀][a-z,;\"]{0,12}", text(), select(Priority::ALL), due, assignee, pulls).prop_map(
        |(title, description, priority, due_date, assignee, pulls)| {
            json!({
                "title": title, "description": description, "priority": priority, "due_date": due_date,
                "start_date": due_date, "estimate": title.len(), "assignee": assignee, "linked_prs": pulls,
            })
        },
    )
}

/// A budget, and a role for each of a person and an agent.
fn overlay(ticket: TicketRef) -> impl Strategy<Value = Vec<Command>> {
    let roles = select(&[CollaboratorRole::Collaborator, CollaboratorRole::Reviewer]);
    let people = prop::collection::btree_map(select(&["ada@example.com", "scout"]), roles, 0..3);
    (prop::option::of(0..5_000_i64), people).prop_map(move |(budget_cents, people)| {
        let role = |(name, role): (&str, _)| SetCollaborator { ticket: ticket.clone(), principal: name.into(), role };
        let budget = SetTicketBudget { ticket: ticket.clone(), budget_cents, expected_version: None };
        people.into_iter().map(role).map(Command::from).chain([budget.into()]).collect()
    })
}

async fn workspace(backend: Backend) -> Fixture {
    let app = Fixture::new(backend).await;
    app.person("ada", Role::Member).await;
    app.agent("scout").await;
    app
}

async fn export(app: &Fixture) -> (Vec<ImportedProject>, Vec<ImportedTicket>) {
    let batches = app.export_tickets(&app.owner, &TicketFilter::default()).await.unwrap();
    (app.export_projects(&app.owner).await.unwrap(), batches.try_concat().await.unwrap())
}

async fn file_of(app: &Fixture) -> String {
    let (projects, tickets) = export(app).await;
    let header = Line::BatonExport { version: VERSION, workspace_id: app.owner.workspace.id, workspace: "acme".into() };
    let planning = Line::of_planning(app.export_planning(&app.owner).await.unwrap());
    let body = projects.into_iter().map(Line::Project).chain(planning);
    let body = body.chain(tickets.into_iter().map(|it| Line::Ticket(it.into())));
    let lines = [header].into_iter().chain(body).chain([Line::End]);
    lines.map(|line| serde_json::to_string(&line).unwrap() + "\n").collect()
}

/// What people see of each ticket, read without the export, so that a field which that forgets is missed here.
async fn seen(app: &Fixture) -> Vec<Value> {
    let mut rows = app.tickets(&app.owner, &TicketFilter::default(), &Paging::default()).await.unwrap().items;
    rows.sort_by(|a, b| a.key.cmp(&b.key));
    let mut seen = Vec::new();
    for row in rows {
        let (key, it) = (row.id.into(), app.get(&row.id.into()).await);
        let relations = app.relations(&app.owner, &key).await.unwrap();
        let mut relations: Vec<_> = relations.iter().map(|it| format!("{} {}", it.kind, it.key)).collect();
        relations.sort();
        let comments = app.comments(&app.owner, &key, &Paging::default()).await.unwrap().items;
        let comments: Vec<_> = comments.iter().map(|it| json!([it.content, it.created_at])).collect();
        let collaborators = app.ticket_detail(&app.owner, &key).await.unwrap().collaborators;
        let collaborators: BTreeMap<_, _> = collaborators.into_iter().map(|it| (it.name, it.role)).collect();
        seen.push(json!({
            "text": [it.key, it.fields.title, it.fields.description], "state": [it.fields.status, it.fields.priority, it.fields.labels, it.fields.due_date],
            "plan": [it.fields.start_date, it.fields.estimate, it.fields.rank],
            "people": [it.fields.assignee.map(|it| it.name), it.fields.created_by.map(|it| it.name)],
            "times": [it.created_at, it.updated_at], "tree": [row.parent, row.project.is_some()],
            "relations": relations, "comments": comments, "collaborators": collaborators,
            "work": [it.fields.budget_cents, it.fields.linked_prs, it.started_at, it.blocked_at, it.finished_at, it.fields.error_message],
        }));
    }
    seen
}

#[tokio::test]
async fn an_export_imports_without_loss() {
    let mut seeded = TestRunner::deterministic();
    for backend in Backend::all().into_iter().cycle().take(4) {
        let (source, target) = (workspace(backend).await, workspace(backend).await);
        source.ok(&source.owner, CreateProject::named("Launch")).await;
        for ticket in tickets::<8>(&source).await {
            let patch = fields().new_tree(&mut seeded).unwrap().current();
            source.ok(&source.owner, comment(&ticket, patch["description"].as_str().unwrap())).await;
            source.ok(&source.owner, edit(&ticket, patch)).await;
            for command in overlay(ticket).new_tree(&mut seeded).unwrap().current() {
                source.run(&source.owner, command, None).await.unwrap();
            }
        }
        for command in prop::collection::vec(random_commands::command(), 80).new_tree(&mut seeded).unwrap().current() {
            source.clock.advance(mins(1));
            let outcome = source.run(&source.owner, command, None).await;
            assert!(matches!(outcome, Ok(_) | Err(Error::Refused(_))), "{outcome:?}");
        }

        let import = baton_connectors::read(file_of(&source).await.as_bytes(), &Default::default()).unwrap();
        let importer = target.system_actor("acme", Via::Import).await.unwrap();
        let report = target.import(&importer, import, false, |_, _| ()).await.unwrap();
        assert!(report.created > 0 && report.skipped == 0 && report.warnings.is_empty(), "{report:?}");
        assert_eq!(seen(&target).await, seen(&source).await);
        assert_eq!(export(&target).await.0, export(&source).await.0);
        target.check_invariants().await;
        source.baton.close().await;
        target.baton.close().await;
    }
}

#[tokio::test]
async fn iterations_colours_templates_updates_and_the_order_reach_a_workspace_that_has_tickets() {
    for backend in Backend::all() {
        let (source, target) = (workspace(backend).await, workspace(backend).await);
        let (owner, own) = (&source.owner, tickets::<2>(&target).await);
        source.ok(owner, CreateProject::named("Launch")).await;
        source.ok(owner, from::<CreateIteration>(json!({ "repeats": true }))).await;
        let first = ticket_with(&source, json!({ "iteration": "next", "labels": ["Bug"] })).await;
        source.ok(owner, put(&source.new_ticket("Moved").await, Side::Before, &first)).await;
        source.ok(owner, EditLabel { label: "bug".into(), patch: from(json!({ "color": "red" })) }).await;
        let template = json!({ "name": "Release", "project": "Launch", "assignee": "scout", "sub_tickets": ["Tag"] });
        source.ok(owner, CreateTemplate(from(template))).await;
        let update = from(json!({ "health": "late", "text": "Sorry" }));
        source.ok(owner, PostProjectUpdate { project: "Launch".into(), update }).await;

        for _ in 0..2 {
            let import = baton_connectors::read(file_of(&source).await.as_bytes(), &Default::default()).unwrap();
            assert_eq!(target.import(&target.owner, import, false, |_, _| ()).await.unwrap().warnings, []);
            assert_eq!(
                target.export_planning(&target.owner).await.unwrap(),
                source.export_planning(owner).await.unwrap()
            );
        }
        target.ok(&target.owner, put(&own[0], Side::After, &own[1])).await;
        target.new_ticket("Later").await;
        assert_eq!(numbers(&target, json!({ "sort": "rank" })).await, [2, 1, 4, 3, 5]);
        assert_eq!(numbers(&target, json!({ "iteration": "next" })).await, [3]);
        source.baton.close().await;
        target.baton.close().await;
    }
}

#[tokio::test]
async fn a_late_import_rolls_over_makes_no_ticket_of_its_own_and_revives_nothing() {
    for backend in Backend::all() {
        let (source, target) = (workspace(backend).await, workspace(backend).await);
        source.ok(&source.owner, CreateProject::named("Launch")).await;
        source.ok(&source.owner, from::<CreateIteration>(json!({ "repeats": true }))).await;
        ticket_with(&source, json!({ "iteration": "current" })).await;
        source.ok(&source.owner, CreateTemplate(from(json!({ "name": "Stand-up", "repeats": "daily" })))).await;
        let update = from(json!({ "health": "late", "text": "Sorry" }));
        source.ok(&source.owner, PostProjectUpdate { project: "Launch".into(), update }).await;
        let (file, owner) = (file_of(&source).await, &target.owner);
        let import = async || {
            let import = baton_connectors::read(file.as_bytes(), &Default::default()).unwrap();
            assert_eq!(target.import(owner, import, false, |_, _| ()).await.unwrap().warnings, []);
        };

        target.clock.advance(hours(15 * 24));
        import().await;
        target.pass(mins(1)).await;
        assert_eq!(
            [numbers(&target, json!({})).await, numbers(&target, json!({ "iteration": "current" })).await],
            [[1]; 2]
        );

        let update = target.project_updates(owner, &"Launch".into(), &Paging::default()).await.unwrap().items[0].id;
        target.ok(owner, DeleteProjectUpdate { project: "Launch".into(), update }).await;
        target.ok(owner, DeleteTemplate { template: "Stand-up".into() }).await;
        target.ok(owner, DeleteIteration { iteration: "Iteration 1".into() }).await;
        let left = target.export_planning(owner).await.unwrap();
        import().await;
        assert_eq!(target.export_planning(owner).await.unwrap(), left);
        source.baton.close().await;
        target.baton.close().await;
    }
}
