use baton_domain::import::*;
use serde_json::json;

use crate::shorthand::*;

fn file() -> Import {
    let row = |row, key: &str, relations: &[(RelationKind, &str)]| ImportedTicket {
        relations: relations.iter().map(|&(kind, target)| ImportedRelation { kind, target: target.into() }).collect(),
        ..ImportedTicket::new(row, key.into(), format!("Title of {key}"))
    };
    let comment = ImportedComment { external_id: "1".into(), content: "Hello".into(), ..Default::default() };
    let parents = ["gone", "x-2", "x-3"].map(|key| (RelationKind::SubIssueOf, key));
    let tickets = vec![
        ImportedTicket {
            comments: vec![comment],
            assignee: Some("Late@example.com".into()),
            ..row(1, "x-1", &parents)
        },
        ImportedTicket { project: Some("Moved in".into()), ..row(2, "x-2", &[(RelationKind::Blocking, "x-3")]) },
        ImportedTicket { status: Status::Done, ..row(3, "x-3", &[(RelationKind::Blocking, "x-2")]) },
        row(4, "x-1", &[]),
        ImportedTicket { title: "long ".repeat(200), ..row(5, "x-5", &[]) },
    ];
    Import { provider: "test".into(), tickets, ..Import::default() }
}

async fn run(app: &Fixture, import: Import, dry_run: bool) -> ImportReport {
    app.import(&app.system_actor("acme", Via::Import).await.unwrap(), import, dry_run, |_, _| ()).await.unwrap()
}

fn counts(report: &ImportReport) -> [usize; 4] {
    [report.created, report.updated, report.unchanged, report.skipped]
}

#[tokio::test]
async fn an_import_keeps_what_it_can_and_reports_the_rest() {
    Fixture::each(async |app| {
        assert_eq!(counts(&run(app, file(), true).await), [3, 0, 0, 2]);
        assert!(listed(app, json!({})).await.is_empty());

        let report = run(app, file(), false).await;
        assert_eq!(counts(&report), [3, 0, 0, 2]);
        let said = ["parent gone has not been imported", "second parent x-3", "cycle"];
        assert_eq!(report.warnings.len(), said.len());
        assert!(report.warnings.iter().zip(said).all(|(note, words)| note.reason.contains(words)), "{report:?}");
        assert_eq!(listed(app, json!({ "parent": "ACME-2", "q": "X-1" })).await, ["ACME-1"]);
        assert_eq!(listed(app, json!({ "project": "Moved in" })).await, ["ACME-2"]);

        let late = app.person("late", Role::Member).await;
        assert_eq!(app.get(&"ACME-1".into()).await.assignee, late.principal);
    })
    .await;
}

#[tokio::test]
async fn importing_again_changes_only_what_the_file_changed() {
    Fixture::each(async |app| {
        run(app, file(), false).await;
        app.ok(&app.owner, edit(&"ACME-2".into(), json!({ "title": "Edited here" }))).await;
        let head = app.chain_head(&app.owner).await.unwrap();
        assert_eq!(counts(&run(app, file(), false).await), [0, 0, 3, 2]);
        assert_eq!(app.chain_head(&app.owner).await.unwrap(), head);

        let mut newer = file();
        newer.tickets[0].status = Status::Done;
        assert_eq!(counts(&run(app, newer, false).await), [0, 1, 2, 2]);
        assert_eq!(listed(app, json!({ "status": "done" })).await, ["ACME-3", "ACME-1"]);
        assert_eq!(app.comments(&app.owner, &"ACME-1".into(), &Paging::default()).await.unwrap().items.len(), 1);
    })
    .await;
}

#[tokio::test]
async fn an_import_that_was_cut_short_is_finished_by_running_it_again() {
    Fixture::each(async |app| {
        let first_half = import_step("test", file().tickets[..2].to_vec());
        app.ok(&app.system_actor("acme", Via::Import).await.unwrap(), first_half.clone()).await;
        assert_eq!(counts(&run(app, file(), false).await), [1, 2, 0, 2]);
        assert_eq!(listed(app, json!({ "parent": "ACME-2" })).await, ["ACME-1"]);
        assert_eq!(app.refused(&app.owner, first_half).await.code, Code::Forbidden);
    })
    .await;
}
