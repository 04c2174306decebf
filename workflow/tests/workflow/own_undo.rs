//! Undoing one's own requests, and what every undo keeps: others' changes, their runs, and what they have taken up.

use baton_domain::Command;
use baton_domain::import::{Import, ImportedTicket};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::shorthand::*;

fn of_run(assignment: AssignmentId) -> Undo {
    Undo { assignment: Some(assignment), ..Undo::default() }
}

/// The fields and times of every ticket, with its links and roles.
async fn everything(app: &Fixture) -> Vec<Value> {
    let mut all = Vec::new();
    for number in 1..=4 {
        let detail = app.ticket_detail(&app.owner, &format!("ACME-{number}").into()).await.unwrap();
        let Ticket { fields, started_at, blocked_at, finished_at, deleted_at, .. } = detail.ticket;
        let links: Vec<_> = detail.links.iter().map(|link| (link.kind, link.id)).collect();
        let mut ticket = json!(fields);
        ticket["times"] = json!([started_at, blocked_at, finished_at]);
        (ticket["trashed"], ticket["links"], ticket["roles"]) =
            (json!(deleted_at.is_some()), json!(links), json!(detail.collaborators));
        ticket["children"] = json!(detail.children.items.iter().map(|child| child.id).collect::<Vec<_>>());
        all.push(ticket);
    }
    all
}

fn command() -> impl Strategy<Value = Command> {
    let ticket = || (1..=4).prop_map(|number| TicketRef::from(format!("ACME-{number}")));
    let url = || (1..=2).prop_map(|number| format!("https://example.com/{number}"));
    let relation = || (ticket(), select(RelationKind::ALL), ticket());
    let role = (ticket(), select(&["ann", "owner"]), select(CollaboratorRole::ALL));
    let patches = select(vec![
        json!({ "title": "One", "description": "First", "priority": "low", "due_date": "2030-01-01", "start_date": "2029-01-01", "estimate": 5 }),
        json!({ "title": "Two", "description": "", "priority": "high", "due_date": null, "start_date": null, "estimate": 0 }),
        json!({ "add_labels": ["a"], "project": "Launch", "linked_prs": ["https://example.com/1"] }),
        json!({ "labels": ["b"], "project": null, "parent": null, "linked_prs": [] }),
        json!({ "assignee": "ann" }),
        json!({ "assignee": null }),
        json!({ "team": "Crew" }),
    ]);
    prop_oneof![
        6 => (ticket(), patches).prop_map(|(ticket, patch)| edit(&ticket, patch).into()),
        4 => (ticket(), select(&Status::PICKABLE)).prop_map(|(ticket, to)| force(&ticket, to).into()),
        2 => (ticket(), ticket()).prop_map(|(ticket, other)| put(&ticket, Side::Before, &other).into()),
        3 => relation().prop_map(|(ticket, kind, target)| AddRelation { ticket, kind, target }.into()),
        1 => relation().prop_map(|(ticket, kind, target)| RemoveRelation { ticket, kind, target }.into()),
        2 => role.prop_map(|(ticket, who, role)| SetCollaborator { ticket, principal: who.into(), role }.into()),
        1 => ticket().prop_map(|ticket| RemoveCollaborator { ticket, principal: "ann".into() }.into()),
        1 => (ticket(), 1..9_i64).prop_map(|(ticket, cents)| SetTicketBudget { ticket, budget_cents: Some(cents), expected_version: None }.into()),
        1 => ticket().prop_map(|ticket| delete(&ticket).into()),
        1 => ticket().prop_map(|ticket| restore(&ticket).into()),
        1 => ticket().prop_map(|parent| from::<CreateTicket>(json!({ "title": "New", "parent": parent })).into()),
        1 => (ticket(), url()).prop_map(|(ticket, url)| LinkPullRequest { ticket, url }.into()),
        1 => (ticket(), url()).prop_map(|(ticket, url)| UnlinkPullRequest { ticket, url }.into()),
    ]
}

/// Four imported tickets, each with an assignee who is no member and a time of its own.
async fn imported(app: &Fixture) {
    let row = |row| ImportedTicket {
        assignee: Some("An outsider".into()),
        status: Status::Done,
        finished_at: "2020-01-01T00:00:00Z".parse().ok(),
        ..ImportedTicket::new(row, format!("x-{row}"), "Imported".into())
    };
    let import = Import { provider: "test".into(), tickets: (1..=4).map(row).collect(), ..Import::default() };
    app.import(&app.owner, import, false, |_, _| ()).await.unwrap();
}

#[tokio::test]
async fn undoing_any_command_restores_every_field_and_never_one_that_another_has_set_since() {
    Fixture::each(async |app| {
        let (ann, _) = (app.person("ann", Role::Member).await, app.agent("lead").await);
        app.ok(&app.owner, from::<CreateTeam>(json!({ "name": "Crew", "leader": "lead" }))).await;
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        imported(app).await;
        let (mut seeded, mut undone, mut kept) = (TestRunner::deterministic(), 0, 0);
        for round in 0..160 {
            let (mine, hers) = (command(), command()).new_tree(&mut seeded).unwrap().current();
            if let Command::RestoreTicket(restore) = &mine {
                app.ok(&ann, delete(&restore.ticket)).await;
            }
            let before = everything(app).await;
            app.clock.advance(secs(1));
            let undo = undoable(app, mine.clone()).await;
            let mid = everything(app).await;
            if round % 2 == 0 {
                undone += app.ok(&app.owner, undo.clone()).await.changed();
                assert_eq!(everything(app).await, before, "{mine:?}");
            }
            _ = app.run(&ann, hers.clone(), None).await;
            if round % 2 == 1 {
                let after = everything(app).await;

                kept += app.ok(&app.owner, undo).await.tickets.iter().map(|it| it.kept.len()).sum::<usize>();
                for ((mid, after), now) in mid.iter().zip(&after).zip(everything(app).await) {
                    for field in Fields::ALL.iter().map(|(field, _)| field.as_str()).filter(|&it| mid[it] != after[it])
                    {
                        assert_eq!(now[field], after[field], "{field} after {mine:?}, then {hers:?}");
                    }
                }
            }
            for row in app.trash(&app.owner, &Paging::default()).await.unwrap().items {
                app.ok(&ann, restore(&row.id.into())).await;
            }
            for run in assignments(app, json!({ "status": "dispatched" })).await {
                app.ok(&ann, cancel(run.id)).await;
            }
        }
        assert!(undone > 30 && kept > 0, "the commands should change things, and clash: {undone}, {kept}");
    })
    .await;
}

#[tokio::test]
async fn an_undo_gives_back_an_imported_assignee_and_the_time_of_finishing() {
    Fixture::each(async |app| {
        imported(app).await;
        let (ticket, before) = ("ACME-1".into(), everything(app).await);
        let assigned = undoable(app, edit(&ticket, json!({ "assignee": "me" }))).await;
        let reopened = undoable(app, force(&ticket, Status::InProgress)).await;
        app.ok(&app.owner, reopened).await;
        app.ok(&app.owner, assigned).await;
        assert_eq!(everything(app).await, before);
    })
    .await;
}

#[tokio::test]
async fn undoing_twice_does_not_overwrite_a_colleague_or_remove_a_link_that_was_there() {
    Fixture::each(async |app| {
        let (ann, [ticket, other]) = (app.person("ann", Role::Member).await, tickets(app).await);
        let first = undoable(app, edit(&ticket, json!({ "priority": "low" }))).await;
        app.ok(&ann, edit(&ticket, json!({ "priority": "urgent" }))).await;
        let second = undoable(app, edit(&ticket, json!({ "add_labels": ["bug"] }))).await;
        assert_eq!(app.ok(&ann, second.clone()).await.changed(), 0, "a key is its caller's own");
        assert_eq!(app.ok(&app.owner, second).await.changed(), 1);
        assert_eq!(app.ok(&app.owner, first).await.tickets[0].kept[0].reason, "ann has changed it since.");
        let Fields { priority, labels, .. } = app.get(&ticket).await.fields;
        assert_eq!((priority, labels), (Priority::Urgent, vec![]));

        app.ok(&ann, relate(&ticket, RelationKind::Blocking, &other)).await;
        app.ok(&app.owner, undoable(app, relate(&ticket, RelationKind::Blocking, &other)).await).await;
        assert_eq!(app.relations(&app.owner, &ticket).await.unwrap().len(), 1);
    })
    .await;
}

#[tokio::test]
async fn an_undone_assignment_leaves_the_inbox() {
    Fixture::each(async |app| {
        let (ann, [ticket]) = (app.person("ann", Role::Member).await, tickets(app).await);
        let undo = undoable(app, edit(&ticket, json!({ "assignee": "ann" }))).await;
        assert_eq!(notices(app, &ann).await, [InboxKind::Assigned]);
        app.ok(&app.owner, undo).await;
        assert_eq!(notices(app, &ann).await, []);
    })
    .await;
}

#[tokio::test]
async fn two_runs_are_undone_latest_first_also_after_their_agent_is_revoked() {
    Fixture::each(async |app| {
        let ([agent], [ticket], since) = (team(app, ["bot"]).await, tickets(app).await, app.now());
        let mut runs = Vec::new();
        for priority in ["low", "high", "urgent"] {
            runs.push(app.ok(&agent, ack(give(app, "bot").await)).await.id);
            app.ok(&agent, edit(&ticket, json!({ "priority": priority }))).await;
            app.ok(&agent, complete(runs[runs.len() - 1], "Done")).await;
        }
        app.ok(&app.owner, of_run(runs[2])).await;
        app.ok(&app.owner, of_run(runs[1])).await;
        assert_eq!(app.get(&ticket).await.priority, Priority::Low);

        app.ok(&app.owner, RemoveMember { member: "bot".into() }).await;
        assert_eq!(app.surroundings(&app.owner).await.unwrap().former[0].name, "bot");
        assert!(!events(app, json!({ "actor": "bot" })).await.is_empty());
        app.ok(&app.owner, from::<Undo>(json!({ "agent": "bot", "since": since }))).await;
        assert_eq!(app.get(&ticket).await.priority, Priority::None);
    })
    .await;
}

#[tokio::test]
async fn a_runs_ticket_that_someone_has_taken_up_stays_and_an_undo_does_no_more_than_it_previewed() {
    Fixture::each(async |app| {
        let [agent, other] = team(app, ["bot", "other"]).await;
        let run = app.ok(&agent, ack(give(app, "bot").await)).await.id;
        let mut made = Vec::<TicketRef>::new();
        for title in ["Commented", "Dispatched", "Completed", "Untouched"] {
            made.push(app.ok(&agent, CreateTicket::titled(title)).await.key.into());
        }
        app.ok(&app.owner, comment(&made[0], "Good catch")).await;
        let later = start_on(app, &made[1], &other).await;
        app.ok(&other, step(&made[2], Status::InProgress)).await;
        app.ok(&other, step(&made[2], Status::Done)).await;

        let preview = app.preview_undo(&app.owner, of_run(run)).await.unwrap();
        assert_eq!(preview.tickets.iter().map(|it| it.trashed).collect::<Vec<_>>(), [false, false, false, true]);
        assert_eq!(preview.runs.iter().map(|it| it.id).collect::<Vec<_>>(), [run]);
        app.ok(&agent, CreateTicket::titled("After the preview")).await;
        let stale = Undo { preview: Some(preview.fingerprint), ..of_run(run) };
        assert_eq!(app.refused(&app.owner, stale).await.code, Code::VersionConflict);

        let preview = Some(app.preview_undo(&app.owner, of_run(run)).await.unwrap().fingerprint);
        assert_eq!(app.ok(&app.owner, Undo { preview, ..of_run(run) }).await.changed(), 2);
        assert_eq!(state(app, later).await, AssignmentStatus::Accepted);
    })
    .await;
}
