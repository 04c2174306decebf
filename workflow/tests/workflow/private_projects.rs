//! The rules of private projects and guests. That nothing hidden shows by any way in is tested against the server.

use baton_domain::Command;
use serde_json::json;

use crate::shorthand::*;

/// The private project Vault, and the open project Lobby.
async fn projects(app: &Fixture) {
    app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
    app.ok(&app.owner, CreateProject::named("Lobby")).await;
}

fn join(project: &str, principal: &str) -> AddProjectMember {
    AddProjectMember { project: project.into(), principal: principal.into() }
}

async fn seen_by(app: &Fixture, actor: &Actor) -> Vec<String> {
    let page = app.tickets(actor, &TicketFilter::default(), &Paging::default()).await.unwrap();
    assert_eq!(app.ticket_counts(actor).await.unwrap().of(Status::Open), page.items.len() as i64);
    page.items.into_iter().map(|ticket| ticket.key).collect()
}

#[tokio::test]
async fn access_begins_and_ends_with_membership_and_admins_see_all() {
    Fixture::each(async |app| {
        projects(app).await;
        let (ann, admin) = (app.person("ann", Role::Member).await, app.person("root", Role::Admin).await);
        let hidden = ticket_with(app, json!({ "project": "Vault" })).await;
        assert_eq!(seen_by(app, &admin).await, ["ACME-1"]);
        assert_eq!(app.refused(&ann, join("Vault", "me")).await.code, Code::NotFound);
        app.ok(&app.owner, join("Vault", "ann")).await;
        assert_eq!(seen_by(app, &ann).await, ["ACME-1"]);
        app.ok(&app.owner, RemoveProjectMember { project: "Vault".into(), principal: "ann".into() }).await;
        assert_eq!(seen_by(app, &ann).await, [""; 0]);
        assert_eq!(app.refused(&ann, comment(&hidden, "Hello")).await.code, Code::NotFound);
    })
    .await;
}

#[tokio::test]
async fn nothing_private_becomes_public_unasked() {
    Fixture::each(async |app| {
        projects(app).await;
        let ann = app.person("ann", Role::Member).await;
        let (moved, _) = (
            ticket_with(app, json!({ "project": "Vault" })).await,
            ticket_with(app, json!({ "project": "Vault" })).await,
        );
        let delete = |make_public| DeleteProject { project: "Vault".into(), make_public };
        for project in [json!("Lobby"), json!(null)] {
            assert_eq!(
                app.refused(&app.owner, edit(&moved, json!({ "project": project }))).await.code,
                Code::WouldMakePublic
            );
        }
        assert_eq!(app.refused(&app.owner, delete(false)).await.code, Code::WouldMakePublic);
        app.ok(&app.owner, edit(&moved, json!({ "project": "Lobby", "make_public": true }))).await;
        assert_eq!(seen_by(app, &ann).await, ["ACME-1"]);
        app.ok(&app.owner, delete(true)).await;
        assert_eq!(seen_by(app, &ann).await, ["ACME-2", "ACME-1"]);
    })
    .await;
}

#[tokio::test]
async fn a_sub_ticket_starts_in_its_parents_project_and_can_move_with_it() {
    Fixture::each(async |app| {
        projects(app).await;
        let parent = ticket_with(app, json!({ "project": "Lobby" })).await;
        let child = ticket_with(app, json!({ "parent": parent })).await;
        let grandchild = ticket_with(app, json!({ "parent": child })).await;
        assert_eq!(app.get(&grandchild).await.fields.project.unwrap().name, "Lobby");
        app.ok(&app.owner, edit(&parent, json!({ "project": "Vault", "with_descendants": true }))).await;
        assert_eq!(app.project(&app.owner, &"Vault".into()).await.unwrap().progress.total, 3);
    })
    .await;
}

#[tokio::test]
async fn a_hidden_blocker_still_blocks() {
    Fixture::each(async |app| {
        projects(app).await;
        let agent = app.agent("bot").await;
        let (blocker, blocked) =
            (ticket_with(app, json!({ "project": "Vault" })).await, ticket_with(app, json!({})).await);
        app.ok(&app.owner, relate(&blocker, RelationKind::Blocking, &blocked)).await;
        let relation = app.relations(&agent, &blocked).await.unwrap().remove(0);
        assert!(relation.hidden && !relation.key.contains("ACME") && relation.title.is_empty(), "{relation:?}");
        assert!(!app.refused(&agent, ClaimTicket { ticket: blocked.clone() }).await.detail.contains("ACME-1"));
        app.ok(&app.owner, force(&blocker, Status::Done)).await;
        app.ok(&agent, ClaimTicket { ticket: blocked }).await;
    })
    .await;
}

#[tokio::test]
async fn an_outside_agent_sees_only_the_ticket_that_it_is_at_work_on() {
    Fixture::each(async |app| {
        projects(app).await;
        let [agent] = team(app, ["bot"]).await;
        let parent = ticket_with(app, json!({ "project": "Vault" })).await;
        let given = ticket_with(app, json!({ "parent": parent })).await;
        let run = start_on(app, &given, &agent).await;
        assert_eq!(app.ticket(&agent, &given).await.unwrap().parent, None);
        assert!(app.ticket(&agent, &parent).await.is_err());
        assert!(!app.briefing(&agent, run).await.unwrap().description.contains("ACME-1"));
        app.ok(&agent, comment(&given, "On it")).await;
        app.ok(&agent, ack(give(app, "bot").await)).await;
        let noted = app.ok(&agent, CreateTicket::titled("From either run")).await.key.into();
        assert_eq!(app.get(&noted).await.fields.project.unwrap().name, "Vault");
        app.ok(&agent, complete(run, "Done")).await;
        assert!(app.ticket(&agent, &given).await.is_err());
    })
    .await;
}

#[tokio::test]
async fn an_agent_takes_work_only_from_the_people_that_it_is_limited_to() {
    Fixture::each(async |app| {
        let ([lead, _], [ticket]) = (team(app, ["lead", "mine"]).await, tickets(app).await);
        let ann = app.person("ann", Role::Member).await;
        app.ok(&app.owner, EditAgent { agent: "mine".into(), patch: from(json!({ "takes_work_from": ["me"] })) }).await;
        app.ok(&app.owner, from::<CreateTeam>(json!({ "name": "Crew", "leader": "mine" }))).await;
        let by_ann: [Command; 5] = [
            Assign::ticket("mine".into(), ticket.clone()).into(),
            comment(&ticket, "/assign @mine Do it").into(),
            delegate("mine", None).into(),
            handoff("mine", json!({})).into(),
            edit(&ticket, json!({ "team": "Crew" })).into(),
        ];
        for command in by_ann {
            let refusal = app.run(&ann, command.clone(), None).await.unwrap_err().into_refusal();
            assert!(refusal.detail.contains("takes work only from owner"), "{command:?}: {refusal}");
        }
        app.ok(&lead, ack(app.ok(&ann, Assign::ticket("lead".into(), ticket.clone())).await.id)).await;
        assert_eq!(app.refused(&lead, delegate("mine", None)).await.code, Code::Forbidden);
        app.ok(&app.owner, Assign::ticket("mine".into(), ticket)).await;
    })
    .await;
}

#[tokio::test]
async fn a_guest_works_in_its_projects_and_starts_no_agents_work() {
    Fixture::each(async |app| {
        projects(app).await;
        let (guest, _, _) =
            (app.person("gus", Role::Guest).await, app.person("ann", Role::Member).await, team(app, ["bot"]).await);
        ticket_with(app, json!({})).await;
        for member in ["gus", "bot"] {
            app.ok(&app.owner, join("Lobby", member)).await;
        }
        let made: TicketRef = app.ok(&guest, CreateTicket::titled("From outside")).await.key.into();
        assert_eq!(seen_by(app, &guest).await, ["ACME-2"]);
        let people = app.members(&guest).await.unwrap();
        assert!(people.iter().all(|member| ["gus", "bot"].contains(&&*member.name)), "{people:?}");

        app.ok(&guest, edit(&made, json!({ "priority": "high" }))).await;
        app.ok(&guest, comment(&made, "Hello @bot")).await;
        assert_eq!(app.refused(&guest, edit(&made, json!({ "project": null }))).await.code, Code::Forbidden);
        assert_eq!(app.refused(&guest, edit(&made, json!({ "assignee": "bot" }))).await.code, Code::Forbidden);
        assert_eq!(app.refused(&guest, comment(&made, "/assign @bot Do it")).await.code, Code::Forbidden);
        assert_eq!(app.refused(&guest, Assign::ticket("bot".into(), made)).await.code, Code::Forbidden);
        assert_eq!(assignments(app, json!({})).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_pipeline_posts_a_private_ticket_elsewhere_only_if_it_is_filtered_to_its_project() {
    Fixture::each(async |app| {
        projects(app).await;
        let news = app.ok(&app.owner, CreateChannel { name: "news".into() }).await.id;
        for (name, filter) in [("Any", json!({})), ("Meant", json!({ "project": "Vault" }))] {
            let steps = json!([{ "type": "message", "channel": "news", "content": name }]);
            app.ok(
                &app.owner,
                from::<CreatePipeline>(
                    json!({ "name": name, "trigger": "TicketAssigned", "filter": filter, "steps": steps }),
                ),
            )
            .await;
        }
        ticket_with(app, json!({ "project": "Vault", "assignee": "me" })).await;
        app.follow_logs().await.unwrap();
        app.pass(secs(1)).await;
        let posted = app.messages(&app.owner, &news.into(), &Paging::default()).await.unwrap();
        assert_eq!(posted.map(|message| message.content).items, ["Meant"]);
    })
    .await;
}

#[tokio::test]
async fn a_run_stops_once_its_owner_no_longer_sees_the_ticket() {
    Fixture::each(async |app| {
        projects(app).await;
        let milo = app.person("Milo", Role::Member).await;
        let steps = json!([{ "type": "message", "content": "{{ ticket.title }}" }]);
        app.ok(&milo, from::<CreatePipeline>(json!({ "name": "Echo", "trigger": "TicketAssigned", "steps": steps })))
            .await;
        let ticket = ticket_with(app, json!({ "project": "Lobby", "assignee": "me" })).await;
        app.follow_logs().await.unwrap();
        app.ok(&app.owner, edit(&ticket, json!({ "project": "Vault" }))).await;
        app.pass(secs(1)).await;
        assert_eq!(runs(app).await[0].status, RunStatus::Failed);
    })
    .await;
}

#[tokio::test]
async fn a_limited_agent_takes_no_work_that_may_have_come_from_someone_else() {
    Fixture::each(async |app| {
        let ([lead, _], [anns, owners]) = (team(app, ["lead", "mine"]).await, tickets(app).await);
        configure(app, "mine", json!({ "takes_work_from": ["me"] })).await;
        let ann = app.person("ann", Role::Member).await;
        app.ok(&lead, ack(app.ok(&ann, Assign::ticket("lead".into(), anns)).await.id)).await;
        start_on(app, &owners, &lead).await;
        assert_eq!(app.refused(&lead, delegate("mine", None)).await.code, Code::Forbidden);
        app.ok(&lead, delegate("mine", Some(&owners))).await;
    })
    .await;
}

#[tokio::test]
async fn a_pipelines_step_does_not_fall_back_to_an_agent_that_its_owner_may_not_use() {
    Fixture::each(async |app| {
        let ([lead, first, _], [ticket]) = (team(app, ["lead", "first", "mine"]).await, tickets(app).await);
        configure(app, "first", json!({ "fallback_agent": "mine" })).await;
        configure(app, "mine", json!({ "takes_work_from": ["me"] })).await;
        let steps = json!([{ "type": "dispatch", "agent": "first", "description": "Go" }]);
        let anns = from::<CreatePipeline>(json!({ "name": "Ann's", "trigger": "TicketAssigned", "steps": steps }));
        app.ok(&app.person("ann", Role::Member).await, anns).await;

        // The owner's work sets it off, so the chain is the owner's.
        start_on(app, &ticket, &lead).await;
        app.ok(&lead, edit(&ticket, json!({ "assignee": "me" }))).await;
        app.catch_up().await;
        let step = assignments(app, json!({ "agent": "first" })).await.remove(0).id;
        app.ok(&first, fail(app.ok(&first, ack(step)).await.id, "No disk")).await;
        assert_eq!(assignments(app, json!({ "agent": "mine" })).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_move_between_private_projects_asks_nothing_of_someone_who_is_in_both() {
    Fixture::each(async |app| {
        let ann = app.person("ann", Role::Member).await;
        for name in ["Vault", "Cellar"] {
            app.ok(&ann, from::<CreateProject>(json!({ "name": name, "visibility": "private" }))).await;
        }
        let ticket = ticket_with(app, json!({ "project": "Vault" })).await;
        let moved = app.ok(&ann, edit(&ticket, json!({ "project": "Cellar" }))).await;
        assert_eq!(moved.fields.project.unwrap().name, "Cellar");
    })
    .await;
}

#[tokio::test]
async fn a_request_that_is_repeated_after_access_was_lost_learns_nothing_newer() {
    Fixture::each(async |app| {
        projects(app).await;
        let ann = app.person("ann", Role::Member).await;
        app.ok(&app.owner, join("Vault", "ann")).await;
        let new = from::<CreateTicket>(json!({ "title": "Before", "project": "Vault" }));
        let create = || app.execute_once(&ann, new.clone(), Some("key".into()));
        let made = create().await.unwrap().key.into();
        app.ok(&app.owner, RemoveProjectMember { project: "Vault".into(), principal: "ann".into() }).await;
        app.ok(&app.owner, edit(&made, json!({ "title": "After" }))).await;
        assert_eq!(create().await.unwrap().title, "Before");
    })
    .await;
}

#[tokio::test]
async fn a_subtree_leaves_a_private_project_only_when_that_is_confirmed() {
    Fixture::each(async |app| {
        projects(app).await;
        let parent = ticket_with(app, json!({ "project": "Vault" })).await;
        ticket_with(app, json!({ "parent": parent })).await;
        let leave = |make_public| {
            edit(&parent, json!({ "project": "Lobby", "with_descendants": true, "make_public": make_public }))
        };
        assert_eq!(app.refused(&app.owner, leave(false)).await.code, Code::WouldMakePublic);
        app.ok(&app.owner, leave(true)).await;
        assert_eq!(seen_by(app, &app.person("ann", Role::Member).await).await, ["ACME-2", "ACME-1"]);
    })
    .await;
}
