use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn notices_reach_whom_they_concern_and_are_read_and_dismissed() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let member = app.person("member", Role::Member).await;
        app.ok(&app.owner, edit(&ticket, json!({ "assignee": "member" }))).await;
        let role = CollaboratorRole::Reviewer;
        app.ok(&app.owner, SetCollaborator { ticket: ticket.clone(), principal: "member".into(), role }).await;
        app.ok(&app.owner, comment(&ticket, "@Member, @owner and @bot: look")).await;
        let id = app.ok(&member, say("general", "/assign @bot Count")).await.assignment_id.unwrap();
        app.ok(&bot, complete(app.ok(&bot, ack(id)).await.id, "42")).await;

        let kinds = async |of| inbox(app, of).await.iter().map(|item| item.kind).collect::<Vec<_>>();
        use InboxKind::*;
        assert_eq!(kinds(&member).await, [Outcome, Mention, ReviewRequested, Assigned]);
        assert_eq!((kinds(&bot).await, kinds(&app.owner).await), (vec![Mention], vec![]));

        let item = inbox(app, &member).await[0].id;
        assert_eq!(app.refused(&app.owner, Dismiss { item }).await.code, Code::NotFound);
        app.ok(&member, MarkRead { item: Some(item) }).await;
        assert_eq!(app.inbox_counts(&member).await.unwrap(), InboxCounts { unread: 3, decisions: 0 });
        app.ok(&member, Dismiss { item }).await;
        app.ok(&member, MarkRead { item: None }).await;
        assert_eq!((kinds(&member).await.len(), app.inbox_counts(&member).await.unwrap().unread), (3, 0));
    })
    .await;
}

#[tokio::test]
async fn a_decision_passes_to_the_coordinator_when_its_person_leaves() {
    Fixture::each(async |app| {
        team(app, ["bot"]).await;
        let (leaver, deputy) = (app.person("leaver", Role::Member).await, app.person("deputy", Role::Member).await);
        app.ok(&app.owner, EditPolicy { coordinator: Some(Some("deputy".into())), ..EditPolicy::default() }).await;
        app.ok(&leaver, say("general", "/assign @bot One")).await;
        app.pass(secs(30)).await;
        app.ok(&leaver, say("general", "/assign @bot Two")).await;
        app.ok(&leaver, RemoveMember { member: "me".into() }).await;
        app.pass(secs(30)).await;
        assert_eq!(decisions(app, &deputy).await, [InboxKind::Returned; 2]);

        app.ok(&app.owner, SetRole { member: "deputy".into(), role: Role::Viewer }).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Returned; 2]);
    })
    .await;
}
