//! What an import makes of a file's people, keys and parts.

use baton_domain::import::ImportReport;
use serde_json::{Value, json};

use crate::shorthand::*;

async fn import(app: &Fixture, text: &str, options: Value) -> ImportReport {
    let sources = app.import_sources(&app.owner).await.unwrap();
    let import = baton_connectors::read_among(&sources, text.as_bytes(), &from(options)).unwrap();
    app.import(&app.owner, import, false, |_, _| ()).await.unwrap()
}

async fn assignees(app: &Fixture, count: usize) -> Vec<String> {
    let mut names = Vec::new();
    for number in 1..=count {
        let fields = app.get(&format!("ACME-{number}").into()).await.fields;
        names.push(fields.assignee.map_or_else(|| format!("({})", fields.external_assignee.unwrap()), |it| it.name));
    }
    names
}

#[tokio::test]
async fn people_match_by_name_now_or_when_they_join_and_a_mapping_is_remembered() {
    Fixture::each(async |app| {
        let _present = (app.person("ada", Role::Member).await, app.person("bo", Role::Member).await);
        let file = "ID,Title,Assignee\nT-1,a,Ada\nT-2,b,A. L.\nT-3,c,Bo\nT-4,d,Émile\nT-5,e,Gus\n";
        let choices = json!({ "people": { "a. l.": "ada@example.com", "Bo": "" }, "project": "Moved" });
        let report = import(app, file, choices).await;
        assert_eq!(
            report.people.iter().filter(|it| it.member.is_some()).map(|it| &it.name).collect::<Vec<_>>(),
            ["A. L.", "Ada"]
        );
        let _later = (app.person("emile", Role::Member).await, app.person("gus", Role::Guest).await);
        import(app, &format!("{file}T-6,f,A. L.\n"), json!({})).await;
        assert_eq!(assignees(app, 6).await, ["ada", "ada", "(Bo)", "emile", "(Gus)", "ada"]);
        assert_eq!(numbers(app, json!({ "project": "Moved" })).await.len(), 6);
    })
    .await;
}

#[tokio::test]
async fn an_old_key_in_a_text_leads_to_its_ticket() {
    Fixture::each(async |app| {
        app.new_ticket("Ours").await;
        let file = "Summary,Issue key,Description\nTaken,ACME-1,\"ACME-1, ACME-5 and OPS-9; not {{OPS-9}} or UTF-8\"\nForeign,OPS-9,\nFree,ACME-5,\n";
        import(app, file, json!({})).await;
        let expected = "[ACME-1](/w/acme/tickets/jira:ACME-1), ACME-5 and [OPS-9](/w/acme/tickets/jira:OPS-9); not `OPS-9` or UTF-8";
        assert_eq!(app.get(&"jira:ACME-1".into()).await.description, expected);
        for (key, title) in [("ACME-5", "Free"), ("jira:OPS-9", "Foreign"), ("ACME-1", "Ours")] {
            assert_eq!(app.get(&key.into()).await.title, title);
        }
        assert_eq!(import(app, file, json!({})).await.unchanged, 3);
    })
    .await;
}

#[tokio::test]
async fn the_parts_of_an_export_find_each_other_in_either_order() {
    let header = "Summary,Issue key,Issue id,Parent,Outward issue link (Blocks)";
    let parts = [format!("{header}\nTop,X-1,501,,X-3"), format!("{header}\nChild,X-2,502,501,\nOther,X-3,503,,")];
    for order in [[0, 1], [1, 0]] {
        Fixture::each(async |app| {
            for part in order {
                import(app, &parts[part], json!({})).await;
            }
            let relations = app.relations(&app.owner, &"jira:X-1".into()).await.unwrap();
            assert!(
                relations.iter().any(|it| (it.kind, &*it.title) == (RelationKind::Blocking, "Other")),
                "{relations:?}"
            );
            assert_eq!(app.get(&"jira:X-2".into()).await.parent, Some(app.get(&"jira:X-1".into()).await.key));
            assert_eq!(import(app, &parts[order[0]], json!({})).await.updated, 0);
        })
        .await;
    }
}

#[tokio::test]
async fn a_sheet_that_gains_its_ids_makes_no_copies() {
    Fixture::each(async |app| {
        import(app, "Title\nDoors\nOil\n", json!({})).await;
        let report = import(app, "ID,Title,Depends on\nT-1,Doors,\nT-2,Oil,T-1\n", json!({})).await;
        assert_eq!((report.created, numbers(app, json!({ "blocked": true })).await), (0, vec![2]));
    })
    .await;
}

#[tokio::test]
async fn deferred_work_waits_and_a_sprint_is_found_by_its_name() {
    Fixture::each(async |app| {
        let issue = |id: &str, until: &str| {
            json!({ "id": id, "title": id, "status": "open", "defer_until": until }).to_string()
        };
        import(
            app,
            &[issue("b-1", "2026-01-01T00:00:00Z"), issue("b-1.1", "2026-09-01T00:00:00Z")].join("\n"),
            json!({}),
        )
        .await;
        assert_eq!(numbers(app, json!({ "status": "backlog", "parent": "ACME-1" })).await, [2]);

        let file = "Summary,Issue key,Sprint,Sprint\nDoors,X-1,Sprint 1,Sprint 2\nOil,X-2,Sprint 2,\n";
        assert_eq!(import(app, file, json!({})).await.warnings.len(), 1);
        app.ok(&app.owner, from::<CreateIteration>(json!({ "name": "Sprint 2" }))).await;
        import(app, file, json!({})).await;
        assert_eq!(numbers(app, json!({ "iteration": "Sprint 2" })).await, [4, 3]);
    })
    .await;
}

#[tokio::test]
async fn a_workspace_knows_its_own_csv() {
    Fixture::each(async |app| {
        let created = app.get(&app.new_ticket("Ours").await).await.created_at;
        let file = format!(
            "Key,Title,Status,Priority,Assignee,Labels,Project,Parent,Due date,Created\nACME-1,Ours,,,,,,,,{created}"
        );
        let import = baton_connectors::read(file.as_bytes(), &Default::default()).unwrap();
        let refusal = app.import(&app.owner, import, true, |_, _| ()).await.unwrap_err();
        assert!(refusal.to_string().contains("this very workspace"));
    })
    .await;
}

#[tokio::test]
async fn a_later_file_reassigns_what_a_name_claimed_and_leaves_a_parent_that_was_set_here() {
    Fixture::each(async |app| {
        let header = "Summary,Issue key,Assignee,Parent";
        import(app, &format!("{header}\nChild,X-2,Ada,X-1\nOther,X-3,Ada,"), json!({})).await;
        let _ada = app.person("ada", Role::Member).await;
        app.ok(&app.owner, edit(&"ACME-1".into(), json!({ "parent": "ACME-2" }))).await;
        assert_eq!(import(app, &format!("{header}\nTop,X-1,,\nOther,X-3,Bo,"), json!({})).await.warnings, []);
        assert_eq!(assignees(app, 2).await, ["ada", "(Bo)"]);
        assert_eq!(numbers(app, json!({ "parent": "ACME-2" })).await, [1]);
    })
    .await;
}

#[tokio::test]
async fn an_assignee_who_is_no_member_shows_in_rows_and_filters() {
    Fixture::each(async |app| {
        let _ada = app.person("ada", Role::Member).await;
        import(app, "Title,Assignee\na,Mira Holt\nb,\"Lee, Jo\"\nc,\nd,Ada\ne,Mira Holt\n", json!({})).await;
        assert_eq!(app.surroundings(&app.owner).await.unwrap().outsiders, ["Lee, Jo", "Mira Holt"]);
        assert_eq!(app.get(&"ACME-1".into()).await.row().external_assignee.as_deref(), Some("Mira Holt"));
        for (filter, expected) in [
            (json!({ "assignee": "Mira Holt" }), vec![5, 1]),
            (json!({ "assignee": "Lee, Jo" }), vec![2]),
            (json!({ "assignee": "name:Lee, Jo" }), vec![2]),
            (json!({ "assignee": "name:Mira Holt,name:Gone" }), vec![5, 1]),
            (json!({ "assignee": "name:Gone" }), vec![]),
            (json!({ "assignee": "none" }), vec![3]),
            (json!({ "assignee": "none,ada@example.com,Mira Holt" }), vec![5, 4, 3, 1]),
            (json!({ "not_assignee": "none" }), vec![5, 4, 2, 1]),
            (json!({ "not_assignee": "Mira Holt" }), vec![4, 3, 2]),
        ] {
            assert_eq!(numbers(app, filter.clone()).await, expected, "{filter}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_chosen_project_is_remembered_only_for_files_of_the_same_project() {
    Fixture::each(async |app| {
        let file = |key: &str| format!("Summary,Issue key,Project name\nOne,{key},Theirs");
        import(app, &file("OPS-1"), json!({ "project": "Operations" })).await;
        import(app, &file("WEB-1"), json!({})).await;
        import(app, &file("OPS-2"), json!({})).await;
        assert_eq!(numbers(app, json!({ "project": "Operations" })).await, [3, 1]);
        assert_eq!(numbers(app, json!({ "project": "Theirs" })).await, [2]);
    })
    .await;
}

#[tokio::test]
async fn cycles_with_dates_become_iterations() {
    Fixture::each(async |app| {
        let file = "ID,Team,Title,Cycle Number,Cycle Name,Cycle Start,Cycle End\n\
                    ENG-1,Eng,a,7,,2040-01-02T08:00:00Z,2040-01-16T08:00:00Z\n\
                    ENG-2,Eng,b,8,Polish,2040-01-16T08:00:00Z,2040-01-30T08:00:00Z\n";
        import(app, file, json!({})).await;
        assert_eq!(numbers(app, json!({ "iteration": "Cycle 7" })).await, [1]);
        assert_eq!(numbers(app, json!({ "iteration": "Polish" })).await, [2]);
    })
    .await;
}

#[tokio::test]
async fn a_trackers_row_is_known_again_under_another_title() {
    let files = [
        ("Task ID,Completed At,Name\n7,,TITLE", ["Launch.csv", "Launch (1).csv"]),
        ("ID,Work Item Type,Title\n7,Bug,TITLE", ["items.csv", "items.csv"]),
        ("#;Tracker;Thema;% erledigt\n7;Bug;TITLE;100", ["issues.csv", "issues.csv"]),
        (
            "Title,Issue ID,URL,Created At (UTC)\nTITLE,7,https://example.com/a/b/-/issues/7,",
            ["a_01-02.csv", "a_01-09.csv"],
        ),
    ];
    Fixture::each(async |app| {
        for (file, [first, second]) in files {
            import(app, &file.replace("TITLE", "Doors"), json!({ "file_name": first })).await;
            let again = import(app, &file.replace("TITLE", "Gates"), json!({ "file_name": second })).await;
            assert_eq!((again.created, again.updated, again.warnings), (0, 1, vec![]), "{file}");
        }
    })
    .await;
}
