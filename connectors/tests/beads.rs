//! Reading Beads exports.
#![cfg(test)]

use baton_connectors::ReadError;
use baton_domain::import::{Import, ImportedTicket};
use baton_domain::links::RelationKind;
use baton_domain::tickets::{Priority, Status};
use serde_json::{Value, json};

fn read(bytes: &[u8]) -> Result<Import, ReadError> {
    baton_connectors::read(bytes, &Default::default())
}

fn issue(id: &str, fields: Value) -> String {
    let mut issue =
        json!({ "id": id, "title": "Oil the hinge", "status": "open", "priority": 2, "issue_type": "task" });
    issue.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    issue.to_string()
}

fn import(lines: &[String]) -> Import {
    read(lines.join("\n").as_bytes()).unwrap()
}

fn ticket(fields: Value) -> ImportedTicket {
    let mut import = import(&[issue("x-1", fields)]);
    assert_eq!(import.warnings, []);
    import.tickets.remove(0)
}

#[test]
fn fields_find_their_places() {
    let ticket = ticket(json!({
        "issue_type": "bug", "labels": ["door"], "assignee": "ada@example.com", "created_by": "grace",
        "created_at": "2025-03-01T23:30:00.123456789-08:00", "closed_at": "2025-03-03T00:00:00Z",
        "due_at": "2025-04-01T23:00:00-08:00", "external_ref": "https://example.com/7",
        "comments": [{ "id": 4, "author": "ada", "text": "Done" }, { "id": "c-5", "text": "Thanks" }],
    }));
    assert_eq!(ticket.labels, ["bug", "door"]);
    assert_eq!((ticket.assignee.unwrap(), ticket.creator.unwrap()), ("ada@example.com".into(), "grace".into()));
    assert_eq!(ticket.created_at.unwrap().to_string(), "2025-03-02T07:30:00.123456789Z");
    assert_eq!(ticket.finished_at.unwrap().to_string(), "2025-03-03T00:00:00Z");
    assert_eq!(ticket.due_date.unwrap().to_string(), "2025-04-01");
    assert_eq!(ticket.url.unwrap(), "https://example.com/7");
    let comments: Vec<_> = ticket.comments.iter().map(|it| (&*it.external_id, &*it.content)).collect();
    assert_eq!(comments, [("4", "Done"), ("c-5", "Thanks")]);
}

#[test]
fn what_has_no_field_is_kept_in_the_description() {
    let ticket = ticket(json!({
        "description": "It squeaks.", "design": "Use oil.", "acceptance_criteria": "Silence.", "notes": "Top one.",
        "close_reason": "Oiled.", "estimated_minutes": 5, "owner": "", "metadata": null, "comment_count": 0,
    }));
    assert_eq!(
        ticket.description,
        "It squeaks.\n\n## Design\n\nUse oil.\n\n## Acceptance criteria\n\nSilence.\n\n## Notes\n\nTop one.\n\n\
         ## Close reason\n\nOiled.\n\n## From Beads\n\n- estimated_minutes: 5"
    );
}

#[test]
fn statuses_are_translated_and_their_names_kept() {
    use Status::*;
    for (name, expected) in [
        ("open", Open),
        ("in_progress", InProgress),
        ("blocked", Blocked),
        ("deferred", Backlog),
        ("closed", Done),
        ("pinned", Open),
        ("hooked", InProgress),
    ] {
        let ticket = ticket(json!({ "status": name }));
        assert_eq!((ticket.status, ticket.raw_status.as_deref()), (expected, Some(name)));
    }
}

#[test]
fn priority_zero_is_the_most_urgent() {
    use Priority::*;
    assert_eq!([0, 1, 2, 3, 4].map(|n| ticket(json!({ "priority": n })).priority), [Urgent, High, Medium, Low, Low]);
}

#[test]
fn a_dependency_with_no_equal_becomes_related_and_keeps_its_name() {
    use RelationKind::*;
    let types = ["parent-child", "blocks", "duplicates", "related", "relates-to", "discovered-from"];
    let ticket = ticket(json!({ "dependencies": types.map(|name| json!({ "depends_on_id": "x-2", "type": name })) }));
    let kinds: Vec<_> = ticket.relations.iter().map(|relation| relation.kind).collect();
    assert_eq!(kinds, [SubIssueOf, BlockedBy, DuplicateOf, RelatedTo, RelatedTo, RelatedTo]);
    assert_eq!(ticket.description, "## From Beads\n\n- discovered-from: x-2");
}

#[test]
fn a_value_that_cannot_be_read_is_reported_and_kept() {
    let import = import(&[issue("x-1", json!({ "status": "simmering", "priority": 9, "created_at": "Tuesday" }))]);
    assert_eq!(import.warnings.len(), 3);
    assert_eq!(import.tickets[0].raw_status.as_deref(), Some("simmering"));
    assert_eq!(import.tickets[0].description, "## From Beads\n\n- created_at: Tuesday\n- priority: 9");
}

#[test]
fn a_line_that_is_no_live_issue_is_skipped_with_its_row_and_reason() {
    let import = import(&[
        json!({ "_type": "memory", "key": "k" }).to_string(),
        issue("x-1", json!({ "status": "tombstone" })),
        String::new(),
        issue("x-2", json!({ "ephemeral": true })),
        issue("x-3", json!({ "title": null })),
        issue("x-4", json!({ "_type": "issue", "ephemeral": false, "labels": null })),
    ]);
    assert_eq!(import.tickets.iter().map(|ticket| ticket.row).collect::<Vec<_>>(), [6]);
    assert_eq!(import.skipped.iter().map(|note| note.row).collect::<Vec<_>>(), [1, 2, 4, 5]);
    for (note, word) in import.skipped.iter().zip(["memory", "tombstone", "ephemeral", "title"]) {
        assert!(note.reason.contains(word), "{note:?}");
    }
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = format!("{}\n{}", issue("x-1", json!({ "title": "Größe 門" })), issue("x-2", json!({})));
    let saved = format!("\u{feff}{}\r\n\r\n  \r\n", clean.replace('\n', "\r\n"));
    let little_endian: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian: Vec<_> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [saved.as_bytes(), &little_endian, &big_endian] {
        assert_eq!(read(bytes).unwrap(), read(clean.as_bytes()).unwrap());
    }
}

#[test]
fn an_array_or_other_line_ends_give_the_same_tickets() {
    let lines = [issue("x-1", json!({ "status": "in_progress" })), issue("x-2", json!({ "priority": 0 }))];
    for text in [lines.join("\r"), lines.join("\r\n"), format!("[\n{}\n]", lines.join(",\n"))] {
        let (read, expected) = (read(text.as_bytes()).unwrap(), import(&lines));
        assert_eq!(read.source.as_ref().map(|source| &source.id), expected.source.as_ref().map(|source| &source.id));
        assert_eq!(Import { source: None, ..read }, Import { source: None, ..expected }, "{text}");
    }
}

#[test]
fn an_unreadable_file_is_refused_whole_and_the_line_is_named() {
    let good = issue("x-1", json!({}));
    for (text, line) in [(format!("{good}\n\n{}", &good[..20]), 3), (format!("<<<<<<< ours\n{good}"), 1)] {
        assert!(matches!(read(text.as_bytes()), Err(ReadError::Damaged { line: named, .. }) if named == line));
    }
    assert_eq!(
        read(&[good.as_bytes(), b"\ncaf\xe9"].concat()),
        Err(ReadError::Misencoded { encoding: "UTF-8", line: 2 })
    );
    assert_eq!(read(b" \n"), Err(ReadError::Empty));
    assert_eq!(read(b"{\"name\": \"a package\"}"), Err(ReadError::UnknownFormat));
}

/// The file is `.beads/issues.jsonl` of steveyegge/beads at 214819ec, which is not part of this repository.
#[test]
#[ignore = "needs the path of that file in BATON_TEST_BEADS_EXPORT"]
fn a_real_export_gives_its_known_counts() {
    let bytes = std::fs::read(std::env::var("BATON_TEST_BEADS_EXPORT").unwrap()).unwrap();
    let mut import = read(&bytes).unwrap();
    import.vet_tickets();
    import.vet_relations(|_| false);

    let tickets = &import.tickets;
    let relations = |kind| tickets.iter().flat_map(|it| &it.relations).filter(|it| it.kind == kind).count();
    let warnings = |words| import.warnings.iter().filter(|note| note.reason.contains(words)).count();
    assert_eq!((tickets.len(), import.skipped.len()), (685, 338));
    assert_eq!(tickets.iter().filter(|ticket| ticket.status == Status::Done).count(), 645);
    assert_eq!((relations(RelationKind::SubIssueOf), relations(RelationKind::BlockedBy)), (142, 128));
    assert_eq!(tickets.iter().map(|ticket| ticket.comments.len()).sum::<usize>(), 10);
    assert_eq!((warnings("has not been imported"), warnings("second parent"), import.warnings.len()), (2, 3, 5));
}
