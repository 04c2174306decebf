//! What an agent is told of a ticket's surroundings.

use serde_json::{Value, json};

use crate::shorthand::*;

#[tokio::test]
async fn a_briefing_has_the_tickets_facts_and_its_blockers_results_and_says_what_it_left_out() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let make = async |fields: Value| TicketRef::from(app.ok(&app.owner, from::<CreateTicket>(fields)).await.key);
        app.ok(&app.owner, CreateProject::named("House")).await;
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
        app.ok(&app.owner, AddProjectMember { project: "Vault".into(), principal: "bot".into() }).await;
        let parent = make(json!({ "title": "Kitchen", "project": "House" })).await;
        let ticket =
            make(json!({ "title": "Paint", "parent": parent, "labels": ["walls"], "due_date": "2031-05-04" })).await;
        for (fields, result) in
            [(json!({ "title": "Sand" }), "All smooth"), (json!({ "title": "Secret", "project": "Vault" }), "Secret")]
        {
            let blocker = make(fields).await;
            app.ok(&app.owner, relate(&blocker, RelationKind::Blocking, &ticket)).await;
            app.ok(&bot, complete(start_on(app, &blocker, &bot).await, result)).await;
        }
        for place in 0..=CONTEXT_EVENTS {
            app.ok(&app.owner, comment(&ticket, &format!("Remark {place}"))).await;
        }

        let told = prompt(app, &bot, start_on(app, &ticket, &bot).await).await;
        let expected = [
            "Labels: walls.",
            "Due: 2031-05-04.",
            "Project: House.",
            "Parent: ACME-1 (Kitchen).",
            "Left out here: its earlier comments, its parent's description, 1 of its blockers.",
            "## Blocker ACME-3: Sand (inReview)\n\nAll smooth",
        ];
        assert!(expected.iter().all(|words| told.contains(words)) && !told.contains("Secret"), "{told}");
    })
    .await;
}
