//! What only Plane's CSV has: relations and comments, each a cell of JSON.

use baton_domain::import::{ImportedComment, ImportedRelation};
use baton_domain::links::RelationKind;
use serde::Deserialize;

use super::Draft;
use super::table::{Column, Row, Table};

pub struct Plane {
    relations: Column,
    comments: Column,
}

/// Both of its tickets list it, under the same type.
#[derive(Deserialize)]
struct Relation {
    r#type: String,
    issue: String,
    direction: String,
}

#[derive(Deserialize)]
struct Comment {
    comment: String,
    created_by: Option<String>,
    created_at: Option<String>,
}

impl Plane {
    pub fn of(table: &Table) -> Self {
        Self { relations: table.take(&["relations"]), comments: table.take(&["comments"]) }
    }

    pub fn read(&self, row: &Row, draft: &mut Draft) {
        let relations =
            draft.read("list of relations", row.get(&self.relations), |it| serde_json::from_str::<Vec<_>>(it).ok());
        for Relation { r#type, issue, direction } in relations.into_iter().flatten() {
            let kind = match (&*r#type, direction == "outgoing") {
                ("blocked_by", true) | ("blocking", false) => RelationKind::BlockedBy,
                ("blocked_by", false) | ("blocking", true) => RelationKind::Blocking,
                ("duplicate", true) => RelationKind::DuplicateOf,
                ("duplicate", false) => RelationKind::DuplicatedBy,
                _ => RelationKind::RelatedTo,
            };
            draft.ticket.relations.push(ImportedRelation { kind, target: issue });
        }
        let comments =
            draft.read("list of comments", row.get(&self.comments), |it| serde_json::from_str::<Vec<_>>(it).ok());
        for Comment { comment, created_by, created_at } in comments.into_iter().flatten() {
            draft.ticket.comments.push(ImportedComment {
                external_id: draft.comment_id(created_at.as_deref().unwrap_or_default(), created_by.as_deref()),
                author: created_by.filter(|name| !name.is_empty()),
                content: comment,
                created_at: created_at.and_then(|at| draft.dates.instant(&at)),
                ..ImportedComment::default()
            });
        }
    }
}
