//! Reading CSV files: Jira's, Linear's and plain ones, as people really save them.
#![cfg(test)]

use baton_connectors::ReadError;
use baton_domain::import::{DateOrder, Import, ImportOptions, ImportedTicket};
use baton_domain::links::RelationKind;
use baton_domain::tickets::{Priority, Status};

const JIRA: &str = "\
Summary,Issue key,Issue id,Parent id,Status,Status Category,Priority,Labels,Labels,Created,Description,Comment
Doors,SHOP-1,101,,Deploy,In Progress,Highest,door,metal,13/Mar/25 4:05 PM,h1. Plan,14/Mar/25 9:00 AM;ada;Looks fine
Oil the hinge,SHOP-2,102,101,Done,Done,Low,,,14/Mar/25 9:00 AM,\"Top one
only\",
";
const LINEAR: &str = "\
ID,Team,Title,Description,Status,Priority,Project ID,Project,Created,Parent issue
ENG-1,Shop,Doors,,In Progress,Urgent,p1,Launch,2025-03-13T16:05:00.000Z,
ENG-2,Shop,Oil the hinge,Top one,Canceled,Low,,,2025-03-14T09:00:00.000Z,ENG-1
";
const PLAIN: &str = "Title,Status,Due date\nDoors,done,2025-03-13\nOil the hinge,open,\n";

fn read(text: impl AsRef<[u8]>) -> Result<Import, ReadError> {
    baton_connectors::read(text.as_ref(), &ImportOptions::default())
}

/// Without their rows, which blank lines and titles move.
fn tickets(text: impl AsRef<[u8]>) -> Vec<ImportedTicket> {
    read(text).unwrap().tickets.into_iter().map(|ticket| ImportedTicket { row: 0, ..ticket }).collect()
}

#[test]
fn jira_is_read_by_status_category_with_repeated_columns() {
    let [doors, hinge] = &tickets(JIRA)[..] else { panic!("two tickets") };
    assert_eq!((doors.status, doors.priority), (Status::InProgress, Priority::Urgent));
    assert_eq!((doors.raw_status.as_deref(), doors.description.as_str()), (Some("Deploy"), "# Plan"));
    assert_eq!(doors.labels, ["door", "metal"]);
    assert_eq!(doors.created_at.unwrap().to_string(), "2025-03-13T16:05:00Z");
    assert_eq!(doors.comments[0].content, "Looks fine");
    assert_eq!((hinge.relations[0].kind, &*hinge.relations[0].target), (RelationKind::SubIssueOf, "SHOP-1"));
}

#[test]
fn linear_keeps_projects_and_parents() {
    let [doors, hinge] = &tickets(LINEAR)[..] else { panic!("two tickets") };
    assert_eq!((doors.status, doors.project.as_deref()), (Status::InProgress, Some("Launch")));
    assert_eq!((hinge.status, &*hinge.relations[0].target), (Status::Cancelled, "ENG-1"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_tickets() {
    for clean in [JIRA, LINEAR, PLAIN] {
        let (header, rows) = clean.split_once('\n').unwrap();
        let quoted = clean.replace("14/Mar/25 9:00 AM;ada;Looks fine", "\"14/Mar/25 9:00 AM;ada;Looks fine\"");
        let variants = [
            quoted.replace(',', ";"),
            clean.replace(',', "\t"),
            clean.replace('\n', "\r\n"),
            clean.replace(",\n", "\n"),
            format!("\u{feff}{clean}"),
            format!("{}\n{rows}", header.to_uppercase().replace(',', " , ")),
            format!("{header}\n\n{rows}\n,,\n"),
            format!("Our backlog\n\n{clean}"),
        ];
        for variant in variants {
            assert_eq!(tickets(&variant), tickets(clean), "{variant}");
        }
        let utf16: Vec<_> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(tickets(utf16), tickets(clean));
    }
}

#[test]
fn the_fence_around_a_pasted_file_is_no_ticket() {
    assert_eq!(tickets(format!("```csv\n{PLAIN}```\n")), tickets(PLAIN));
}

#[test]
fn day_and_month_are_settled_by_the_file_or_asked_for() {
    let due = |import: Import| import.tickets[0].due_date.unwrap().to_string();
    let ambiguous = "Title,Due date\nDoors,01/02/2026\n";
    assert!(matches!(read(ambiguous), Err(ReadError::AmbiguousDates { row: 2, .. })));
    assert_eq!(due(read(format!("{ambiguous}Hinge,13/02/2026")).unwrap()), "2026-02-01");
    assert_eq!(due(read(format!("{ambiguous}Hinge,02/13/2026")).unwrap()), "2026-01-02");
    let options = ImportOptions { date_order: Some(DateOrder::DayFirst), ..ImportOptions::default() };
    assert_eq!(due(baton_connectors::read(ambiguous.as_bytes(), &options).unwrap()), "2026-02-01");
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    assert_eq!(read("Title,Description\nDoors,\"cut sho").err(), Some(ReadError::OpenQuote { row: 2 }));
    assert_eq!(read(b"Title\nCaf\xe9\n").err(), Some(ReadError::Misencoded { line: 2, encoding: "UTF-8" }));
}

#[test]
fn a_row_of_data_is_not_taken_for_a_header_that_lacks_its_title() {
    assert_eq!(
        read("Issue key,Issue Type,Status\nSHOP-1,Task,Done\nSHOP-2,Bug,Done").err(),
        Some(ReadError::Untitled { headings: ["Issue key", "Issue Type", "Status"].map(String::from).into() })
    );
    let foreign = read("Otsikko;Tyyppi\nOvet;Task\nSarana;Bug").unwrap_err();
    assert!(foreign.to_string().ends_with("Otsikko, Tyyppi"), "{foreign}");
}

#[test]
fn a_total_below_a_trackers_rows_is_no_ticket() {
    let import = read(format!("{JIRA}Total,,\n")).unwrap();
    assert_eq!((import.tickets.len(), &*import.skipped[0].reason), (2, "It has no key."));
}

#[test]
fn linears_current_layout_keeps_relations_labels_and_text_that_starts_like_a_formula() {
    let file = "\
ID,Team,Title,Description,Status,Priority,Project ID,Labels,Started,Parent issue,UUID,Related to,Blocked by,Duplicate of
ENG-3,Shop,'=SUM is wrong,'- one,Cooking,No priority,,\"door, metal\",Tue May 14 2024 08:53:33 GMT+0000 (GMT),,u,\"ENG-1, ENG-2\",ENG-4,ENG-5";
    let ticket = tickets(file).remove(0);
    assert_eq!((&*ticket.title, &*ticket.description), ("=SUM is wrong", "- one"));
    assert_eq!((ticket.status, ticket.priority), (Status::InProgress, Priority::None));
    assert_eq!(ticket.labels, ["door", "metal"]);
    let relations: Vec<_> = ticket.relations.iter().map(|it| format!("{} {}", it.kind, it.target)).collect();
    assert_eq!(relations, ["blockedBy ENG-4", "relatedTo ENG-1", "relatedTo ENG-2", "duplicateOf ENG-5"]);
}

#[test]
fn a_jira_comment_keeps_its_semicolons_and_finds_its_author() {
    let file = "\
Summary,Issue key,Issue id,Status,Reporter,Reporter Id,Comment,Outward issue link (Blocks),Outward issue link (Blocks)
Doors,SHOP-1,101,To Do,Ada,557058:a1,14/Mar/25 9:00 AM;557058:a1;Oil; then wait,SHOP-2,SHOP-3";
    let ticket = tickets(file).remove(0);
    assert_eq!((ticket.comments[0].author.as_deref(), &*ticket.comments[0].content), (Some("Ada"), "Oil; then wait"));
    assert_eq!(ticket.relations.iter().map(|it| it.kind).collect::<Vec<_>>(), [RelationKind::Blocking; 2]);
}

#[test]
fn whole_points_and_start_dates_are_read_and_any_other_size_stays_as_text() {
    let file = "Summary,Issue key,Custom field (Story Points),Custom field (Story point estimate),Custom field (Start date)\n\
        Doors,SHOP-1,3.0,,13/Mar/25 12:00 AM\nHinges,SHOP-2,,8,\nLocks,SHOP-4,1,2d,\nOil,SHOP-3,0.5,,\n";
    let Import { tickets, warnings, .. } = read(file).unwrap();
    assert_eq!(tickets.iter().map(|it| it.estimate).collect::<Vec<_>>(), [Some(3), Some(8), Some(1), None]);
    assert!(tickets[2].description.ends_with("- estimate: 2d"));
    assert_eq!(tickets[0].start_date.unwrap().to_string(), "2025-03-13");
    assert_eq!((tickets[3].description.as_str(), warnings.len()), ("## From Jira\n\n- estimate: 0.5", 1));
}

#[test]
fn a_stray_quotation_mark_swallows_no_rows() {
    let stray = "Title,Description\nOne,\n\"Big button,x\nTwo,a 5\" disk\nThree,\n";
    assert_eq!(read(stray).err(), Some(ReadError::StrayQuote { row: 3 }));
    let sound = tickets("Title,Description\n\"Big\" button,a 5\" disk\nTwo,\"say \"\"a\"\"\nand b \" \n");
    assert_eq!([&*sound[0].description, &*sound[1].description], ["a 5\" disk", "say \"a\"\nand b"]);
}

#[test]
fn the_lines_of_a_title_block_are_no_header() {
    assert_eq!(
        read("Title:,Q1 backlog\nOwner:,Ann\n\nItem,Stage\nDoors,Open\n").err(),
        Some(ReadError::Untitled { headings: ["Item", "Stage"].map(String::from).into() })
    );
    assert_eq!(tickets("Task:,Status\nDoors,Done")[0].title, "Doors");
}

#[test]
fn the_second_value_of_a_repeated_heading_is_kept() {
    let ticket = tickets("Title,Notes,Notes,Priority,Priority,Owner,Owner\nDoors,Oak,Wide,High,Low,Al,Al").remove(0);
    assert_eq!(ticket.priority, Priority::High);
    assert_eq!(ticket.description, "Oak\n\n## From the file\n\n- Description: Wide\n- Priority: Low");
}

#[test]
fn a_column_of_ticks_says_what_is_done() {
    let Import { tickets, warnings, .. } = read("Task,Done\nDoors,TRUE\nHinges,FALSE\nOil,x\nLocks,\n").unwrap();
    let done: Vec<_> = tickets.iter().map(|it| it.status == Status::Done).collect();
    assert_eq!((done, warnings), (vec![true, false, true, false], vec![]));
    assert_eq!(self::tickets("Task,Started,Done\nDoors,2026-03-01,✓")[0].status, Status::Done);
    assert_eq!(self::tickets("Task,Estimate,Done\nDoors,8,1\nHinges,5,3")[0].status, Status::Open);
    let begun = self::tickets("Task,Complete\nDoors,1%").remove(0);
    assert_eq!((begun.status, begun.description.ends_with("- Complete: 1%")), (Status::Open, true));
}

#[test]
fn typed_backlogs_are_read_in_their_own_words() {
    let german = tickets("ID,Aufgabe,Prioritaet,Abhaengigkeiten,Verantwortlich\nA1,Tür,Must,,Al\nA2,Schloss,Could,A1,");
    assert_eq!((german[0].priority, german[0].assignee.as_deref()), (Priority::High, Some("Al")));
    assert_eq!(german[1].relations[0].target, "A1");
    let spanish = tickets("Tarea,Responsable,Puntos,Hito\nPuerta,Sin asignar,3,Casa").remove(0);
    assert_eq!((spanish.assignee, spanish.estimate, spanish.project.as_deref()), (None, Some(3), Some("Casa")));
    assert_eq!(tickets("Vorgangsschlüssel,Zusammenfassung,Lösung\nSHOP-1,Tür,Fertig")[0].status, Status::Done);
}
