use serde_json::json;

use crate::shorthand::*;

fn post(project: &str, text: &str) -> PostProjectUpdate {
    PostProjectUpdate { project: project.into(), update: from(json!({ "health": "at_risk", "text": text })) }
}

#[tokio::test]
async fn a_draft_tells_what_was_finished_added_slipped_and_blocked_since_the_last_update() {
    Fixture::each(async |app| {
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        let mut old = Vec::new();
        for due in ["2026-04-01", "2026-04-01", "2026-03-03", "2026-04-01"] {
            old.push(ticket_with(app, json!({ "project": "Launch", "due_date": due })).await);
        }
        let outside = app.ok(&app.owner, CreateTicket::titled("Use <b> and *stars*")).await.key.into();
        app.ok(&app.owner, post("Launch", "Begun")).await;
        let draft = async || app.draft_project_update(&app.owner, &"Launch".into()).await.unwrap().text;
        assert_eq!(draft().await, "Nothing was finished, added, delayed or blocked since Mar 2, 2026.");

        app.clock.advance(hours(72));
        app.ok(&app.owner, force(&old[0], Status::Done)).await;
        app.ok(&app.owner, edit(&old[1], json!({ "due_date": "2026-04-08" }))).await;
        app.ok(&app.owner, edit(&outside, json!({ "project": "Launch" }))).await;
        block(app, &outside, &old[3]).await;
        let expected = "**Finished**\n\n- ACME-1 A ticket\n\n**Added**\n\n- ACME-5 Use \\<b\\> and \\*stars\\*\n\n\
            **Slipped**\n\n- ACME-2 A ticket (due Apr 8, 2026, was Apr 1, 2026)\n- ACME-3 A ticket (was due Mar 3, 2026)\n\n\
            **Blocked**\n\n- ACME-4 A ticket";
        assert_eq!(draft().await, expected);
    })
    .await;
}

#[tokio::test]
async fn followers_get_an_update_for_as_long_as_they_see_it_and_it_stands() {
    Fixture::each(async |app| {
        let (milo, gus) = (outsider_of_secret(app).await, app.person("gus", Role::Guest).await);
        for (name, actor) in [("milo", &milo), ("gus", &gus)] {
            app.ok(&app.owner, AddProjectMember { project: "Secret".into(), principal: name.into() }).await;
            app.ok(actor, Follow { subject: Followed::Project("Secret".into()), following: true }).await;
        }
        let update = app.ok(&app.owner, post("Secret", "A week late")).await;
        let item = inbox(app, &gus).await.remove(0);
        assert_eq!(
            [item.title(), &item.text, &item.page()],
            ["Secret: At risk", "A week late", &format!("projects/{}/updates", update.project_id)]
        );
        assert_eq!(
            (notices(app, &milo).await, notices(app, &app.owner).await),
            (vec![InboxKind::ProjectUpdate], vec![])
        );

        let delete = DeleteProjectUpdate { project: "Secret".into(), update: update.id };
        assert_eq!(app.refused(&milo, delete.clone()).await.code, Code::Forbidden);
        assert_eq!(app.refused(&milo, post("Secret", " ")).await.code, Code::Invalid);
        app.ok(&app.owner, RemoveProjectMember { project: "Secret".into(), principal: "milo".into() }).await;
        assert_eq!(notices(app, &milo).await, []);
        app.ok(&app.owner, delete).await;
        assert_eq!(notices(app, &gus).await, []);
    })
    .await;
}
