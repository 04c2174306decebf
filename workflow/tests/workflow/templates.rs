use serde_json::json;

use crate::shorthand::*;

async fn titles(app: &Fixture) -> Vec<String> {
    let roots = app.tickets(&app.owner, &from(json!({ "parent": "none", "sort": "oldest" })), &Paging::default()).await;
    roots.unwrap().items.into_iter().map(|it| it.title).collect()
}

#[tokio::test]
async fn a_template_makes_its_ticket_with_sub_tickets_as_one_change() {
    Fixture::each(async |app| {
        app.ok(&app.owner, CreateProject::named("Ops")).await;
        let fields = json!({ "name": "Release", "project": "Ops", "due_in_days": 3, "sub_tickets": ["Tag", "Deploy"], "estimate": 2 });
        app.ok(&app.owner, CreateTemplate(from(fields))).await;
        let undo = undoable(app, UseTemplate { template: "release".into(), title: None }).await;

        let TicketDetail { ticket, children, .. } = app.ticket_detail(&app.owner, &"ACME-1".into()).await.unwrap();
        assert_eq!(json!([ticket.title, ticket.due_date, ticket.estimate]), json!(["Release", "2026-03-05", 2]));
        let parts: Vec<_> = children.items.iter().map(|it| (&*it.title, &it.project)).collect();
        assert_eq!(parts, [("Tag", &ticket.project), ("Deploy", &ticket.project)]);
        app.ok(&app.owner, undo).await;
        assert_eq!(numbers(app, json!({})).await, [0; 0]);
    })
    .await;
}

#[tokio::test]
async fn a_template_recurs_once_on_its_day_whatever_is_edited_or_missed() {
    Fixture::each(async |app| {
        let ada = app.person("ada", Role::Member).await;
        let fields = json!({ "name": "Report", "title": "Report {date}", "assignee": "ada", "repeats": "weekly" });
        app.ok(&app.owner, CreateTemplate(from(fields))).await;
        app.pass(secs(1)).await;
        app.ok(&app.owner, EditTemplate { template: "Report".into(), patch: from(json!({ "priority": "high" })) })
            .await;
        app.pass(hours(24 * 6)).await;
        assert_eq!(
            (titles(app).await, notices(app, &ada).await),
            (vec!["Report 2026-03-02".into()], vec![InboxKind::Assigned])
        );

        app.ok(&app.owner, RemoveMember { member: "ada".into() }).await;
        app.pass(hours(24 * 30)).await;
        assert_eq!(titles(app).await[1..], ["Report 2026-04-07"]);
        assert_eq!(app.get(&"ACME-2".into()).await.assignee, None);
        app.pass(hours(24 * 6)).await;
        assert_eq!(titles(app).await[2..], ["Report 2026-04-13"]);
        app.ok(&app.owner, DeleteTemplate { template: "Report".into() }).await;
        app.pass(hours(24 * 7)).await;
        assert_eq!(titles(app).await.len(), 3);
    })
    .await;
}

#[tokio::test]
async fn a_template_is_seen_rests_and_goes_with_its_project() {
    Fixture::each(async |app| {
        let milo = outsider_of_secret(app).await;
        app.ok(&app.owner, CreateTemplate(from(json!({ "name": "Talks", "project": "Secret", "repeats": "daily" }))))
            .await;
        assert_eq!(app.templates(&milo).await.unwrap(), []);
        assert_eq!(
            app.refused(&milo, UseTemplate { template: "Talks".into(), title: None }).await.code,
            Code::NotFound
        );

        app.ok(&app.owner, EditProject { project: "Secret".into(), patch: from(json!({ "status": "archived" })) })
            .await;
        app.pass(hours(48)).await;
        app.ok(&app.owner, DeleteProject { project: "Secret".into(), make_public: false }).await;
        app.pass(hours(48)).await;
        assert_eq!((app.templates(&app.owner).await.unwrap(), titles(app).await), (vec![], vec![]));
        assert!(
            !json!(app.audit(&milo, &AuditFilter::default(), &Paging::default()).await.unwrap())
                .to_string()
                .contains("Talks")
        );
    })
    .await;
}
