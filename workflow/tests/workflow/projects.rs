use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn progress_is_done_over_all_that_are_not_cancelled() {
    Fixture::each(async |app| {
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        for status in [Status::Done, Status::Open, Status::Cancelled, Status::Backlog] {
            let ticket =
                CreateTicket { status: Some(status), project: Some("launch".into()), ..CreateTicket::titled("A") };
            app.ok(&app.owner, ticket).await;
        }
        app.ok(&app.owner, delete(&"ACME-4".into())).await;
        let project = app.project(&app.owner, &"Launch".into()).await.unwrap();
        assert_eq!((project.progress, project.progress.percent()), (Progress { done: 1, total: 2, cancelled: 1 }, 50));
        assert_eq!(app.refused(&app.owner, CreateProject::named("LAUNCH")).await.code, Code::AlreadyExists);
    })
    .await;
}

#[tokio::test]
async fn deleting_a_project_keeps_its_tickets() {
    Fixture::each(async |app| {
        let ([ticket], project) = (tickets(app).await, app.ok(&app.owner, CreateProject::named("Launch")).await);
        app.ok(&app.owner, edit(&ticket, json!({ "project": project.id }))).await;
        app.ok(&app.owner, DeleteProject { project: project.id.into(), make_public: false }).await;
        assert_eq!(listed(app, json!({ "project": "none" })).await, ["ACME-1"]);
        assert_eq!(app.projects(&app.owner).await.unwrap(), []);
    })
    .await;
}
