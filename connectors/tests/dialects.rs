//! Other trackers' files, files in other languages and encodings, and corrections to how one is read. All are made up.
#![cfg(test)]

use std::io::{Cursor, Write};

use baton_connectors::ReadError;
use baton_domain::import::{Import, ImportOptions, ImportedTicket};
use serde_json::json;

fn read_with(bytes: impl AsRef<[u8]>, options: serde_json::Value) -> Result<Import, ReadError> {
    baton_connectors::read(bytes.as_ref(), &serde_json::from_value::<ImportOptions>(options).unwrap())
}

fn read(text: impl AsRef<[u8]>) -> Import {
    read_with(text, json!({})).unwrap()
}

/// A line for each ticket, of what is not blank.
fn told(import: &Import) -> Vec<String> {
    let line = |it: &ImportedTicket| {
        let relations = it.relations.iter().map(|to| format!("{} {}", to.kind, to.target));
        let fields = [&it.assignee, &it.project, &it.iteration].into_iter().flatten().cloned();
        let start = format!("{} {} {}", it.external_key, it.status, it.priority);
        [start].into_iter().chain(fields).chain(it.labels.clone()).chain(relations).collect::<Vec<_>>().join(" | ")
    };
    import.tickets.iter().map(line).collect()
}

#[test]
fn jira_is_read_in_four_more_languages() {
    let files = [
        "Résumé,Clé de ticket,ID de ticket,État,Catégorie d'état,Création,Parent,Lien de ticket sortant (Blocks)\n\
         Portes,M-1,71,Livré,Terminé,02/août/26 9:00 AM,,M-2\nGonds,M-2,72,À faire,A faire,,71,",
        "Zusammenfassung;Vorgangsschlüssel;Vorgangs-ID;Status;Statuskategorie;Erstellt;Übergeordnet;Ausgehende Vorgangsverknüpfung (Blocks)\n\
         Türen;M-1;71;Geliefert;Fertig;02/Aug/26 9:00 AM;;M-2\nTask;M-2;72;Zu erledigen;Zu erledigen;;71;",
        "Resumen,Clave de incidencia,ID de la incidencia,Estado,Categoría de estado,Creada,Principal,Enlace de incidencia saliente (Blocks)\n\
         Puertas,M-1,71,Finalizada,Listo,02/ago/26 9:00 AM,,M-2\nGoznes,M-2,72,Tareas por hacer,Por hacer,,71,",
        "Resumo,Chave da item,ID da item,Status,Categoria do status,Criado,Pai,Outward issue link (Blocks)\n\
         Portas,M-1,71,Concluído,Itens concluídos,02/ago/26 9:00 AM,,M-2\nGonzos,M-2,72,Tarefas pendentes,Itens Pendentes,,71,",
    ];
    for file in files {
        let import = read(file);
        assert_eq!(told(&import), ["M-1 done none | blocking M-2", "M-2 open none | subIssueOf M-1"], "{file}");
        assert_eq!(
            (import.tickets[0].created_at.unwrap().to_string(), import.warnings),
            ("2026-08-02T09:00:00Z".into(), vec![])
        );
    }
}

#[test]
fn each_trackers_sheet_keeps_its_structure() {
    let table: [(&str, &str, &[&str]); 6] = [
        (
            "Azure DevOps CSV",
            "ID,Work Item Type,Title 1,Title 2,Title 3,State,Assigned To,Iteration Path\n\
             5,Epic,Doors,,,Active,\"Lee, Ada <ada@example.com>\",Shop\\Sprint 2\n,Task,,Hinges,,Removed,,\n,Task,,,Oil,New,,\n,Task,,Locks,,New,,",
            &[
                "5 Doors inProgress none | ada@example.com | Sprint 2 | epic",
                "Hinges cancelled none | task | subIssueOf 5 Doors",
                "Oil open none | task | subIssueOf Hinges",
                "Locks open none | task | subIssueOf 5 Doors",
            ],
        ),
        (
            "Asana CSV",
            "Task ID,Completed At,Name,Section/Column,Assignee,Assignee Email,Projects,Parent task,Blocked By (Dependencies)\n\
             1,2026-03-02,\"Doors, all\",Doing,Ada,ada@example.com,Shop,,\n2,,Oil,,Bo,,,\"Doors, all\",\"Doors, all\"",
            &[
                "1 Doors, all done none | ada@example.com | Shop",
                "2 Oil open none | Bo | Shop | subIssueOf 1 Doors, all | blockedBy 1 Doors, all",
            ],
        ),
        (
            "Redmine CSV",
            "#,Tracker,Parent task,Status,Priority,Subject,Related issues\n\
             3,Bug,,Feedback,Immediate,Doors,\n4,Bug,Bug #3: Doors,New,Normal,Oil,\"Follows (1 day) #3, Related to #3\"",
            &[
                "3 Doors inReview urgent | bug",
                "4 Oil open medium | bug | subIssueOf 3 Doors | blockedBy 3 Doors | relatedTo 3 Doors",
            ],
        ),
        (
            "GitLab CSV",
            "Title,Issue ID,State,Created At (UTC),Milestone,Labels\nDoors,9,Closed,2026-03-01 09:00:00,Shop,\"oak,red\"",
            &["9 Doors done none | Shop | oak | red"],
        ),
        (
            "Plane CSV",
            r#"Identifier,Name,State Name,Assignees,Labels,Relations
P-1,Doors,Cancelled,"[""Ada"", ""Bo""]","[""oak""]",[]
P-2,Oil,Todo,[],[],"[{""type"": ""blocked_by"", ""issue"": ""P-1"", ""direction"": ""outgoing""}]""#,
            &["P-1 cancelled none | Ada | oak", "P-2 open none | blockedBy P-1"],
        ),
        (
            "CSV",
            "story_id,title,priority,dependencies,assignee\nA1,Doors,2 - High,-,None\nA2,Oil,P1-Immediate,,Unassigned\nA3,Test,,A1 A2,Bo",
            &["A1 open high", "A2 open urgent", "A3 open none | Bo | blockedBy A1 | blockedBy A2"],
        ),
    ];
    for (format, file, expected) in table {
        let import = read(file);
        assert_eq!(told(&import), expected);
        assert_eq!((import.format, import.warnings), (format, vec![]));
    }
}

#[test]
fn html_becomes_markdown_unless_it_is_nested_without_end() {
    let description = |html: &str| read(format!("Title,Description\nDoors,{html}")).tickets.remove(0).description;
    assert_eq!(description("<div><b>Oil</b> it<script>x</script></div>"), "**Oil** it");
    for stays in ["Use <b> for bold".to_owned(), "<div></p>".repeat(20_000)] {
        assert_eq!(description(&stays), stays);
    }
}

#[test]
fn archived_work_is_not_ready() {
    let import =
        read("ID,Team,Title,Status,Triaged,Archived\nW-1,Web,Doors,Todo,,2026-01-01\nA-1,App,Oil,Done,,2026-01-01");
    assert_eq!(told(&import), ["W-1 backlog none", "A-1 done none"]);
    assert!(import.tickets[0].description.ends_with("- Team: Web"));
}

#[test]
fn a_trello_board_has_its_lists_checklists_and_comments() {
    let card = |id: &str, list: &str, closed: bool| json!({ "id": id, "name": id, "idList": list, "closed": closed, "idMembers": ["m"] });
    let board = json!({
        "name": "Shop", "members": [{ "id": "m", "fullName": "Ada" }],
        "lists": [{ "id": "1", "name": "Doing" }, { "id": "2", "name": "Done ✅" }],
        "cards": [card("a", "1", false), card("b", "2", true), card("c", "1", true)],
        "checklists": [{ "idCard": "a", "name": "Steps", "checkItems": [{ "name": "Oil", "state": "complete" }] }],
        "actions": [{ "id": "x", "type": "commentCard", "data": { "text": "Soon", "card": { "id": "a" } } }],
    });
    let import = read(board.to_string());
    assert_eq!(
        told(&import),
        ["a inProgress none | Ada | Shop", "b done none | Ada | Shop", "c backlog none | Ada | Shop"]
    );
    assert_eq!(
        (&*import.tickets[0].description, &*import.tickets[0].comments[0].content),
        ("## Steps\n\n- [x] Oil", "Soon")
    );
}

#[test]
fn a_workbook_is_read_as_its_sheet() {
    let cell = |place: &str, text: &str| format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let hours = r#"<c r="E3" s="1"><v>1.25</v></c>"#;
    let styles = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="46"/></cellXfs></styleSheet>"#;
    let rows = format!(
        r#"<worksheet><sheetData><row r="2">{}{}{}</row><row r="3">{}<c r="D3"><v>5</v></c>{hours}</row></sheetData></worksheet>"#,
        cell("B2", "Title"),
        cell("D2", "Points"),
        cell("E2", "Spent"),
        cell("B3", "\"Oak\", doors")
    );
    let relationship = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="rId1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let parts = [
        ("_rels/.rels", relationship("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="Plan" r:id="rId1"/></sheets></workbook>"#.to_owned()),
        ("xl/_rels/workbook.xml.rels", relationship("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", rows),
        ("xl/styles.xml", styles.to_owned()),
    ];
    let mut workbook = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        workbook.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        workbook.write_all(xml.as_bytes()).unwrap();
    }
    let bytes = workbook.finish().unwrap().into_inner();
    let ticket = read(&bytes).tickets.remove(0);
    assert_eq!((ticket.row, &*ticket.title, ticket.estimate), (3, "\"Oak\", doors", Some(5)));
    assert!(ticket.description.ends_with("- Spent: 30:00"), "{}", ticket.description);
    assert!(matches!(read_with(&bytes[..100], json!({})), Err(ReadError::Workbook(_))));
}

#[test]
fn columns_priorities_and_the_encoding_can_be_chosen() {
    let file = b"Name;Story;Rang;Epic;Secret\nD;Caf\xe9;Asap;;x\nO;Oil;;Caf\xe9;y";
    let import = read_with(file, json!({ "encoding": "latin1" })).unwrap();
    assert!(import.warnings[0].reason.ends_with("They can be mapped: Epic."), "{:?}", import.warnings);

    let columns = json!({ "story": "title", "Rang": "priority", "Epic": "parent", "Secret": "ignore" });
    let import =
        read_with(file, json!({ "encoding": "latin1", "columns": columns, "priorities": { "asap": "urgent" } }))
            .unwrap();
    assert_eq!(told(&import), ["Café open urgent", "Oil open none | subIssueOf Café"]);
    assert_eq!((&*import.tickets[0].description, import.warnings), ("## From the file\n\n- Name: D", vec![]));
    let slip = read_with("Title\nDoors", json!({ "columns": { "Titel": "title" } })).unwrap_err();
    assert_eq!(slip.to_string(), "the file has no column \"Titel\"");
}

#[test]
fn a_file_without_tickets_is_refused_with_its_cause() {
    let refusal = |text: &[u8]| read_with(text, json!({})).unwrap_err().to_string();
    assert!(refusal(b"Title,Status\n,Done").ends_with("has no tickets. Row 2: It has no title"));
    assert!(
        refusal(br#"{"issues": [{"key": "A-1", "fields": {"summary": "Doors"}}]}"#).starts_with("this is Jira's JSON")
    );
    assert!(refusal(b"\x89PNG\0\0").starts_with("the file is not text"));
    assert_eq!(
        told(&read(r#"{"from": "shop", "issues": [{"number": 4, "title": "Doors", "state": "closed"}]}"#)),
        ["#4 Doors done none"]
    );
}

#[test]
fn no_column_is_taken_for_more_than_it_is() {
    let file = "#,ID,Title,Description,Assignee,Owner,Dependencies,Archived\n1,T-1,Doors,\"<p>Hi</p>\n\n- oil <b>\",Ada,Bo,Legal's word,Nein";
    let import = read(file);
    assert_eq!(told(&import), ["T-1 open none | Ada"]);
    assert_eq!(
        import.tickets[0].description,
        "<p>Hi</p>\n\n- oil <b>\n\n## From the file\n\n- Blocked by: Legal's word\n- #: 1\n- Owner: Bo"
    );

    let linear = "ID,Team,Title,Status,Triaged,Archived\nW-1,Web,Doors,Live,,2026-01-01";
    let import =
        read_with(linear, json!({ "columns": { "Team": "project" }, "statuses": { "Live": "done" } })).unwrap();
    assert_eq!((import.format, told(&import)), ("Linear CSV", vec!["W-1 done none | Web".to_owned()]));
}
