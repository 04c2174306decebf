//! Importing again never undoes anyone's work.

use baton_domain::import::{Import, ImportOptions, ImportReport, ImportedTicket};
use futures::TryStreamExt;
use serde_json::json;

use crate::shorthand::*;

async fn import_as(app: &Fixture, actor: &Actor, text: &str, options: ImportOptions, dry_run: bool) -> ImportReport {
    let sources = app.import_sources(actor).await.unwrap();
    let import = baton_connectors::read_among(&sources, text.as_bytes(), &options).unwrap();
    app.import(actor, import, dry_run, |_, _| ()).await.unwrap()
}

async fn import(app: &Fixture, name: &str, text: &str) -> ImportReport {
    import_as(app, &app.owner, text, ImportOptions { file_name: Some(name.into()), ..ImportOptions::default() }, false)
        .await
}

fn file(title: &str, priority: &str, updated: &str) -> String {
    format!(
        "ID,Title,Description,Labels,Status,Priority,Assignee,Project,Blocks,Updated\n\
         T-1,{title},From the file,old,Open,{priority},owner@example.com,Moved in,T-2,{updated}\n\
         T-2,Other,,,Open,,,,,2026-01-01\n"
    )
}

/// Leaves the database as format 1 would have: one source for plain files, and no imprints.
async fn as_format_1(app: &Fixture) {
    app.database.raw("DELETE FROM import_sources; UPDATE origins SET imprint = NULL").await;
    app.database.raw("UPDATE origins SET source = 'csv' WHERE source LIKE 'csv:%'").await;
}

#[tokio::test]
async fn only_what_changed_in_the_file_is_applied_and_a_clash_keeps_batons_value() {
    for from_format_1 in [false, true] {
        Fixture::each(async |app| {
            let (ticket, other) = ("ACME-1".into(), "ACME-2".into());
            import(app, "plan.csv", &file("First", "Low", "2026-01-01")).await;
            if from_format_1 {
                as_format_1(app).await;
            }
            let mine = json!({ "title": "Mine", "description": "Mine", "labels": ["mine"], "assignee": null, "project": null });
            app.ok(&app.owner, edit(&ticket, mine)).await;
            app.ok(&app.owner, force(&ticket, Status::Done)).await;
            app.ok(&app.owner, RemoveRelation { ticket: ticket.clone(), kind: RelationKind::Blocking, target: other }).await;
            let edited = app.get(&ticket).await;

            let report = import(app, "plan.csv", &file("First", "Low", "2026-02-01")).await;
            assert_eq!((report.created, report.updated, report.warnings), (0, 0, vec![]));
            assert_eq!(app.get(&ticket).await, edited);
            assert_eq!(app.relations(&app.owner, &ticket).await.unwrap(), []);

            let (newer, options) = (file("Theirs", "High", "2026-02-02"), from::<ImportOptions>(json!({ "file_name": "plan.csv", "statuses": {} })));
            let preview = import_as(app, &app.owner, &newer, options, true).await;
            assert_eq!(json!(preview.changed), json!([{ "key": "ACME-1", "title": "Mine", "fields": ["priority"] }]));
            assert_eq!(app.get(&ticket).await, edited);
            assert_eq!(import(app, "plan.csv", &newer).await, preview);
            assert!(preview.warnings[0].reason.contains("title has changed both"), "{preview:?}");
            assert_eq!(app.get(&ticket).await.fields, Fields { priority: Priority::High, ..edited.fields });
        })
        .await;
    }
}

#[tokio::test]
async fn a_plain_files_source_is_its_name_or_its_content() {
    for from_format_1 in [false, true] {
        Fixture::each(async |app| {
            let (ours, theirs) = ("ID,Title\nT-1,Paint\nT-2,Sand\n", "ID,Title\nT-1,Hire\nT-2,Train\n");
            import(app, "house.csv", ours).await;
            if from_format_1 {
                as_format_1(app).await;
            }
            assert_eq!(import(app, "office.csv", theirs).await.created, 2);
            assert_eq!(import(app, "house (1).csv", &ours.replace('\n', "\r\n")).await.unchanged, 2);
            assert_eq!(import(app, "house (1).csv", &ours.replace("Paint", "Varnish")).await.updated, 1);
            assert_eq!(listed(app, json!({ "q": "Varnish" })).await, ["ACME-1"]);
            assert_eq!(listed(app, json!({})).await.len(), 4);
        })
        .await;
    }
}

#[tokio::test]
async fn a_source_remembers_its_mapping_and_zone_and_another_zone_doubles_nothing() {
    let jira = |updated| {
        format!(
            "Issue key,Summary,Status,Updated,Comment\nJ-1,One,In QA,{updated}/Jan/26 9:00 AM,20/Jan/26 9:00 AM;ann;Hello\n"
        )
    };
    for from_format_1 in [false, true] {
        Fixture::each(async |app| {
            let run = async |text: String, options| import_as(app, &app.owner, &text, from(options), false).await;
            run(jira(20), json!({ "local_zone": "Asia/Tokyo", "statuses": { "In QA": "inReview" } })).await;
            if from_format_1 {
                as_format_1(app).await;
            }
            let again = run(jira(21), json!({ "local_zone": "Europe/Paris", "statuses": {} })).await;
            assert_eq!((again.updated, again.time_zone.unwrap() == "Asia/Tokyo"), (0, !from_format_1));
            assert_eq!(run(jira(22), json!({ "time_zone": "America/Lima", "statuses": {} })).await.updated, 0);

            let ticket = "ACME-1".into();
            assert_eq!(app.get(&ticket).await.status, Status::InReview);
            assert_eq!(app.comments(&app.owner, &ticket, &Paging::default()).await.unwrap().items.len(), 1);
            assert_eq!(
                run(jira(22), json!({ "statuses": { "in qa": "done" } })).await.changed[0].fields,
                [Field::Status]
            );
        })
        .await;
    }
}

#[tokio::test]
async fn an_export_does_not_bring_back_projects_that_were_renamed_or_deleted() {
    Fixture::each(async |app| {
        let stranger = app.stranger().await;
        for name in ["Renamed", "Deleted"] {
            app.ok(&stranger, CreateProject::named(name)).await;
            app.ok(&stranger, from::<CreateTicket>(json!({ "title": name, "project": name }))).await;
        }
        let bring = async || bring_from(app, &stranger).await.unwrap();
        bring().await;
        app.ok(&app.owner, EditProject { project: "Renamed".into(), patch: from(json!({ "name": "Ours" })) }).await;
        app.ok(&app.owner, DeleteProject { project: "Deleted".into(), make_public: false }).await;
        for row in app.tickets(&stranger, &TicketFilter::default(), &Paging::default()).await.unwrap().items {
            app.ok(&stranger, edit(&row.id.into(), json!({ "priority": "high" }))).await;
        }
        let report = bring().await;
        assert_eq!((report.updated, report.warnings), (2, vec![]));
        assert_eq!(
            app.projects(&app.owner).await.unwrap().iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
            ["Ours"]
        );
    })
    .await;
}

#[tokio::test]
async fn two_plain_files_of_format_1_become_two_sources() {
    Fixture::each(async |app| {
        let rows = |name: &str, more: &str| format!("ID,Title\n{name}-1,One\n{name}-2,Two\n{more}");
        for name in ["a", "b"] {
            import(app, name, &rows(name, "")).await;
        }
        as_format_1(app).await;
        for name in ["a", "b"] {
            let report = import(app, name, &rows(name, &format!("7,New in {name}\n"))).await;
            assert_eq!((report.created, report.updated), (1, 0), "{name}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_comment_that_was_edited_here_keeps_its_text() {
    Fixture::each(async |app| {
        let import = async |content: &str, edited_at: Option<&str>| {
            let comment =
                json!({ "id": "1", "author": "owner@example.com", "content": content, "edited_at": edited_at });
            let ticket =
                ImportedTicket { comments: vec![from(comment)], ..ImportedTicket::new(1, "x".into(), "One".into()) };
            let import = Import { provider: "test".into(), tickets: vec![ticket], ..Import::default() };
            app.import(&app.owner, import, false, |_, _| ()).await.unwrap()
        };
        import("First", None).await;
        let message = app.comments(&app.owner, &"ACME-1".into(), &Paging::default()).await.unwrap().items[0].id;
        app.ok(&app.owner, EditMessage { message, content: "Mine".into(), expected_version: None }).await;
        assert_eq!(import("Theirs", Some("2099-01-01T00:00:00Z")).await.warnings.len(), 1);
        assert_eq!(app.message(&app.owner, message).await.unwrap().content, "Mine");
    })
    .await;
}

#[tokio::test]
async fn a_column_that_is_gone_leaves_its_field_and_an_empty_cell_clears_it() {
    let issue = |more: serde_json::Value| {
        let mut issue = json!({ "url": "https://example.com/shop/web/issues/1", "title": "New" });
        issue.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        issue.to_string()
    };
    let sheet = "Key,Title,Description,Status,Tags,Assignee,Project\nK-1,";
    let files = [
        [format!("{sheet}Old,Text,Done,ui,Al,Shop"), "Key,Title\nK-1,New".into(), format!("{sheet}New,,Open,,,")],
        [
            issue(
                json!({ "title": "Old", "body": "Text", "state": "closed", "labels": ["ui"], "assignees": ["Al"], "milestone": "Shop" }),
            ),
            issue(json!({})),
            issue(json!({ "body": "", "state": "open", "labels": [], "assignees": [], "milestone": null })),
        ],
    ];
    for [whole, narrow, emptied] in &files {
        Fixture::each(async |app| {
            import(app, "plan", whole).await;
            let first = app.get(&"ACME-1".into()).await.fields;
            import(app, "plan", narrow).await;
            assert_eq!(app.get(&"ACME-1".into()).await.fields, Fields { title: "New".into(), ..first });
            let cleared = json!(import(app, "plan", emptied).await.changed[0].fields);
            for field in ["description", "status", "labels", "external_assignee", "project"] {
                assert!(cleared.as_array().unwrap().contains(&json!(field)), "{field} in {cleared}");
            }
        })
        .await;
    }
}

#[tokio::test]
async fn what_a_source_never_had_a_column_for_still_follows_its_other_columns() {
    Fixture::each(async |app| {
        import(app, "plan.csv", "Key,Title,Phase,Done\nK-1,Doors,One,no").await;
        import(app, "plan.csv", "Key,Title,Phase,Done\nK-1,Doors,Two,yes").await;
        let ticket = app.get(&"ACME-1".into()).await;
        assert_eq!((ticket.status, ticket.description.ends_with("Phase: Two")), (Status::Done, true));
        assert_eq!(import(app, "plan.csv", "Key,Title\nK-1,Doors").await.changed, []);
    })
    .await;
}

#[tokio::test]
async fn a_narrower_export_brings_its_news_and_leaves_what_its_missing_columns_held() {
    let whole = "Issue key,Summary,Issue Type,Status,Resolution,Labels,Description,Environment,Custom field (Size),Attachment\n\
        SHOP-1,Doors,Bug,Closed,Won't Do,oak,They stick,Outside,L,13/Mar/25 4:05 PM;al;door.png;https://example.com/1";
    Fixture::each(async |app| {
        import(app, "all.csv", whole).await;
        let first = app.get(&"ACME-1".into()).await.fields;
        let same = "Issue key,Summary,Issue Type,Status,Description\nSHOP-1,Doors,Bug,Closed,They stick";
        assert_eq!(import(app, "some.csv", same).await.changed, []);

        import(app, "some.csv", "Issue key,Summary,Issue Type,Status,Custom field (Size)\nSHOP-1,Doors,Story,Open,XL")
            .await;
        let now = app.get(&"ACME-1".into()).await.fields;
        assert_eq!(now.description, first.description.replace("Size: L", "Size: XL"));
        assert_eq!((first.status, now.status), (Status::Cancelled, Status::Open));
        assert_eq!(now.labels, ["bug", "oak", "story"]);
    })
    .await;
}

#[tokio::test]
async fn a_column_put_to_another_use_leaves_the_description_and_a_writers_own_list_stays() {
    Fixture::each(async |app| {
        let text = "Intro\n\n## From the customer\n\n- Team: slow\n- ugly";
        let whole = format!("Key,Title,Text,Salary,Team\nK-1,Doors,\"{text}\",90,");
        import(app, "plan.csv", &whole).await;
        let columns = from(json!({ "Text": "description", "Salary": "ignore" }));
        import_as(app, &app.owner, &whole, ImportOptions { columns, ..ImportOptions::default() }, false).await;
        import(app, "plan.csv", "Key,Title,Team\nK-1,Doors,").await;
        assert_eq!(app.get(&"ACME-1".into()).await.description, text);
    })
    .await;
}

#[tokio::test]
async fn rows_of_one_title_stay_the_tickets_that_they_were_when_another_comes_before_them() {
    Fixture::each(async |app| {
        let epic = |name: &str, status: &str| format!("{name},Open,\nWrite tests,{status},{name}\n");
        let (header, rows) = ("Title,Status,Parent\n", epic("Doors", "Open") + &epic("Locks", "Done"));
        import(app, "plan.csv", &format!("{header}{rows}")).await;
        let longer = format!("{header}{}{rows}", epic("Gates", "Open"));
        for created in [2, 0] {
            let report = import(app, "plan.csv", &longer).await;
            assert_eq!((report.created, report.changed, report.warnings), (created, vec![], vec![]));
        }
        assert_eq!(app.get(&"ACME-6".into()).await.parent.as_deref(), Some("ACME-5"));
        let shorter = import(app, "plan.csv", &format!("{header}{}", epic("Locks", "Done"))).await;
        assert_eq!((shorter.created, shorter.changed), (0, vec![]));

        import(app, "qa.csv", "Title,Project\nTest,Doors\nTest,Locks").await;
        let report = import(app, "qa.csv", "Title,Project\nTest,Gates\nTest,Doors\nTest,Locks").await;
        assert_eq!((report.created, report.changed), (1, vec![]));
        for created in [1, 0] {
            assert_eq!(import(app, "qa.csv", "Title,Project\nTest,\nTest,Doors").await.created, created);
        }
    })
    .await;
}

async fn bring_from(app: &Fixture, stranger: &Actor) -> baton_workflow::Result<ImportReport> {
    app.import(&app.owner, export_of(app, stranger).await, false, |_, _| ()).await
}

async fn export_of(app: &Fixture, stranger: &Actor) -> Import {
    let batches = app.export_tickets(stranger, &TicketFilter::default()).await.unwrap();
    Import {
        provider: baton_domain::import::native_provider(stranger.workspace.id),
        projects: app.export_projects(stranger).await.unwrap(),
        planning: app.export_planning(stranger).await.unwrap(),
        tickets: batches.try_concat().await.unwrap(),
        ..Default::default()
    }
}

#[tokio::test]
async fn a_private_projects_tickets_enter_no_open_project_unless_it_was_opened_here() {
    Fixture::each(async |app| {
        let stranger = app.stranger().await;
        let set = |visibility| EditProject { project: "Deal".into(), patch: from(json!({ "visibility": visibility })) };
        let add = || from::<CreateTicket>(json!({ "title": "Terms", "project": "Deal" }));
        app.ok(&stranger, CreateProject::named("Deal")).await;
        app.ok(&stranger, add()).await;
        bring_from(app, &stranger).await.unwrap();
        app.ok(&stranger, set("private")).await;
        app.ok(&stranger, add()).await;
        assert_eq!(code(bring_from(app, &stranger).await), Some(Code::Invalid));
        assert_eq!(listed(app, json!({})).await, ["ACME-1"]);
        let mut moved = export_of(app, &stranger).await;
        moved.move_to("Elsewhere");
        assert_eq!(
            json!(moved.projects.iter().map(|it| (&it.name, it.visibility)).collect::<Vec<_>>()),
            json!([["Elsewhere", "private"]])
        );

        for visibility in ["private", "workspace"] {
            app.ok(&app.owner, set(visibility)).await;
            bring_from(app, &stranger).await.unwrap();
        }
        assert_eq!(listed(app, json!({})).await.len(), 2);
    })
    .await;
}

#[tokio::test]
async fn an_iteration_that_is_renamed_at_its_source_keeps_its_tickets() {
    Fixture::each(async |app| {
        let stranger = app.stranger().await;
        let planned = |name| from::<CreateTicket>(json!({ "title": "Doors", "iteration": name }));
        app.ok(&stranger, from::<CreateIteration>(json!({ "name": "Nine" }))).await;
        app.ok(&stranger, planned("Nine")).await;
        bring_from(app, &stranger).await.unwrap();
        app.ok(&stranger, EditIteration { iteration: "Nine".into(), patch: from(json!({ "name": "Launch" })) }).await;
        app.ok(&stranger, planned("Launch")).await;
        assert_eq!(bring_from(app, &stranger).await.unwrap().warnings, []);
        assert_eq!(listed(app, json!({ "iteration": "Nine" })).await.len(), 2);
    })
    .await;
}
