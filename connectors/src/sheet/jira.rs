//! What only Jira's CSV has: status categories, typed links, comments, attachments and wiki markup.

use std::collections::HashMap;

use baton_domain::import::{ImportedComment, ImportedRelation};
use baton_domain::links::RelationKind;
use baton_domain::tickets::Status;

use super::jira_markup::{Markup, name_of};
use super::table::{Column, Row, Table};
use super::{Draft, words};

const KEPT: [&str; 7] =
    ["sprint", "fixversions", "affectsversions", "environment", "originalestimate", "remainingestimate", "timespent"];
/// Custom fields in which Jira keeps its own books.
const INTERNAL: [&str; 6] =
    ["rank", "development", "issuecolor", "epiccolor", "epicstatus", "chartdateoffirstresponse"];

pub struct Jira {
    issue_type: Column,
    components: Column,
    category: Column,
    resolution: Column,
    comments: Column,
    attachments: Column,
    links: Vec<(RelationKind, Column)>,
    /// Display names by account id, which is all that comments and mentions have.
    people: HashMap<String, String>,
}

impl Jira {
    pub fn of(table: &Table) -> Self {
        let mut names: Vec<_> = table.names.iter().filter_map(|name| Some((link(name)?, name))).collect();
        names.dedup();
        Self {
            issue_type: table.take(&["issuetype"]),
            components: table.take(&["components", "component"]),
            category: table.take(&["statuscategory"]),
            resolution: table.take(&["resolution"]),
            comments: table.take(&["comment"]),
            attachments: table.take(&["attachment"]),
            links: names.into_iter().map(|(kind, name)| (kind, table.take(&[name.as_str()]))).collect(),
            people: people(table),
        }
    }

    pub fn keeps(name: &str) -> bool {
        KEPT.contains(&name) || name.strip_prefix("customfield").is_some_and(|field| !INTERNAL.contains(&field))
    }

    pub fn as_markdown(&self, wiki: &str) -> String {
        Markup { people: &self.people, files: &[] }.to_markdown(wiki)
    }

    pub fn read(&self, row: &Row, draft: &mut Draft) {
        // `date;author;name;address`, where the name may hold semicolons.
        let attachments: Vec<_> =
            row.all(&self.attachments).map(|cell| cell.splitn(3, ';').last().unwrap_or(cell)).collect();
        let files: Vec<_> = attachments.iter().map(|file| file.rsplit_once(';').unwrap_or((file, file))).collect();
        draft.facts.extend(files.iter().map(|(name, address)| format!("- Attachment: [{name}](<{address}>)")));

        let markup = Markup { people: &self.people, files: &files };
        draft.ticket.description = markup.to_markdown(&draft.ticket.description);
        for cell in row.all(&self.comments) {
            let comment = self.comment(cell, &markup, draft);
            draft.ticket.comments.push(comment);
        }

        let ticket = &mut draft.ticket;
        ticket.labels.splice(..0, row.get(&self.issue_type).map(str::to_lowercase));
        ticket.labels.extend(row.all(&self.components).map(str::to_owned));
        for (kind, column) in &self.links {
            ticket
                .relations
                .extend(row.list(column).map(|key| ImportedRelation { kind: *kind, target: key.to_owned() }));
        }
        draft.status = self.status(row, ticket.raw_status.as_deref().and_then(words::status)).or(draft.status);
    }

    /// The category decides, and the name or the resolution can only make it more exact.
    fn status(&self, row: &Row, named: Option<Status>) -> Option<Status> {
        use Status::*;
        let resolution = row.get(&self.resolution).and_then(words::status);
        let abandoned = resolution == Some(Cancelled);
        match (row.get(&self.category).and_then(words::status), named) {
            (Some(Done), Some(Cancelled)) => named,
            (Some(Done), _) | (None, Some(Done)) => Some(if abandoned { Cancelled } else { Done }),
            (Some(InProgress), Some(InReview | Blocked)) | (Some(Open), Some(Backlog | Blocked)) => named,
            (category @ Some(InProgress | Open), _) => category,
            (None, None) => resolution.filter(|status| status.is_terminal()),
            _ => None,
        }
    }

    /// `date;account id;text`, or just the text.
    fn comment(&self, cell: &str, markup: &Markup, draft: &mut Draft) -> ImportedComment {
        let (at, author, text) = match cell.splitn(3, ';').collect::<Vec<_>>()[..] {
            [at, author, text] if at.starts_with(|c: char| c.is_ascii_digit()) && at.len() < 40 => {
                (Some(at), Some(author), text)
            }
            _ => (None, None, cell),
        };
        let dates = draft.dates;
        let created_at = draft.read("comment's time", at, |at| dates.instant(at));
        ImportedComment {
            external_id: draft.comment_id(created_at.unwrap_or_default(), author),
            author: author.filter(|id| !id.is_empty()).map(|id| name_of(id, &self.people)),
            content: markup.to_markdown(text),
            created_at,
            ..ImportedComment::default()
        }
    }
}

/// An outward link is the one that its type's name describes: "this blocks that".
fn link(heading: &str) -> Option<RelationKind> {
    let (direction, kind) = heading.split_once("issuelink")?;
    let is_any = |starts: [&str; 2]| starts.iter().any(|start| kind.starts_with(start));
    Some(match (direction, is_any(["block", "bloq"]), is_any(["dupli", "doublon"])) {
        ("outward", true, _) => RelationKind::Blocking,
        ("inward", true, _) => RelationKind::BlockedBy,
        ("outward", _, true) => RelationKind::DuplicateOf,
        ("inward", _, true) => RelationKind::DuplicatedBy,
        ("outward" | "inward", ..) => RelationKind::RelatedTo,
        _ => return None,
    })
}

/// From the columns of names that have a twin of ids.
fn people(table: &Table) -> HashMap<String, String> {
    let places = |name: String| (0..table.names.len()).filter(move |&place| table.names[place] == name);
    let roles = ["assignee", "reporter", "creator", "projectlead", "watchers"];
    let twins: Vec<_> =
        roles.iter().flat_map(|role| places(format!("{role}id")).zip(places((*role).to_owned()))).collect();
    table.take_where(|name| name.strip_suffix("id").is_some_and(|role| roles.contains(&role)));
    let mut people = HashMap::new();
    for row in table.rows().take_while(|_| !twins.is_empty()) {
        people.extend(
            twins.iter().filter_map(|&(id, name)| Some((row.cell(id)?.to_owned(), row.cell(name)?.to_owned()))),
        );
    }
    people
}
