use serde_json::json;

use crate::shorthand::*;

async fn crew(app: &Fixture) -> [Actor; 3] {
    let agents = team(app, ["lead", "coder", "tester"]).await;
    let members = json!([{ "principal": "coder", "role": "Writes the code" }, "tester"]);
    let crew = json!({ "name": "Crew", "leader": "lead", "members": members, "protocol": "Test first." });
    app.ok(&app.owner, from::<CreateTeam>(crew)).await;
    agents
}

#[tokio::test]
async fn a_team_starts_its_leader_once_and_an_agent_starts_nothing() {
    Fixture::each(async |app| {
        let ([lead, ..], [ticket]) = (crew(app).await, tickets(app).await);
        app.ok(&app.owner, edit(&ticket, json!({ "assignee": "lead" }))).await;
        assert_eq!(assignments(app, json!({})).await, []);

        let assigned = app.ok(&app.owner, edit(&ticket, json!({ "team": "crew" }))).await;
        assert_eq!(
            (assigned.fields.team.unwrap().name.as_str(), assigned.fields.assignee),
            ("Crew", lead.principal.clone())
        );
        let [work]: [_; 1] = assignments(app, json!({})).await.try_into().unwrap();
        let briefing = app.briefing(&lead, work.id).await.unwrap().description;
        for part in ["Test first.", "- coder (agent): Writes the code", "- tester (agent)", "Ticket ACME-1"] {
            assert!(briefing.contains(part), "{briefing}");
        }

        app.ok(&lead, ack(work.id)).await;
        app.ok(&lead, complete(work.id, "Done")).await;
        let version = app.get(&ticket).await.version;
        assert_eq!(app.ok(&app.owner, edit(&ticket, json!({ "team": "Crew" }))).await.version, version);
        assert_eq!(assignments(app, json!({})).await.len(), 1);
        assert_eq!(app.ok(&app.owner, edit(&ticket, json!({ "assignee": "me" }))).await.team, None);
    })
    .await;
}

#[tokio::test]
async fn a_team_is_no_way_around_the_guards() {
    Fixture::each(async |app| {
        let ([lead, coder, _], [own, other]) = (crew(app).await, tickets(app).await);
        start_on(app, &own, &lead).await;
        pass_on(app, &lead, &coder, delegate("coder", Some(&own))).await;
        assert_eq!(app.refused(&coder, edit(&other, json!({ "team": "Crew" }))).await.code, Code::DelegationCycle);
        assert_eq!(app.get(&other).await.assignee, None);
    })
    .await;
}

#[tokio::test]
async fn a_team_outlasts_its_members_and_its_tickets_outlast_it() {
    Fixture::each(async |app| {
        crew(app).await;
        let ticket =
            app.ok(&app.owner, from::<CreateTicket>(json!({ "title": "New", "team": "Crew" }))).await.key.into();
        assert_eq!(assignments(app, json!({})).await[0].trigger, Trigger::Team);
        for (team, code) in [
            (json!({ "name": "crew", "leader": "coder" }), Code::AlreadyExists),
            (json!({ "name": "People", "leader": "me" }), Code::NotFound),
            (json!({ "name": "Twice", "leader": "coder", "members": ["coder"] }), Code::Invalid),
        ] {
            assert_eq!(app.refused(&app.owner, from::<CreateTeam>(team)).await.code, code);
        }

        for name in ["lead", "tester"] {
            app.ok(&app.owner, from::<RemoveMember>(json!({ "member": name }))).await;
        }
        let left = app.team(&app.owner, &"Crew".into()).await.unwrap();
        assert_eq!((left.leader, left.members.len()), (None, 1));
        let refusal = app.refused(&app.owner, edit(&app.new_ticket("Next").await, json!({ "team": "Crew" }))).await;
        assert!(refusal.detail.contains("no leader"), "{refusal}");
        app.ok(&app.owner, DeleteTeam { team: "Crew".into() }).await;
        assert_eq!(app.get(&ticket).await.team, None);
    })
    .await;
}
