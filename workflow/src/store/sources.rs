//! The tables as one reader sees them.
//!
//! In a reader's query, `@tickets` stands for the tickets that it may see, and so on for every table. `@all_tickets` is
//! all of its workspace's, for a rule that binds what cannot be seen. Each becomes a subquery, out of which no
//! condition can reach, and which both databases merge into the query. A table that has anything to hide cannot be
//! read by its bare name.
//!
//! `@tickets[by_status]` has SQLite read the index `tickets_by_status`. It keeps no statistics to choose by.

use std::sync::Arc;

use baton_domain::audit::EventKind;
use baton_domain::ids::{PrincipalId, WorkspaceId};
use baton_domain::inbox::InboxKind;
use baton_domain::scope::Scope;

use super::sight::{Seen, seen};
use super::{Dialect, Sql};
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Sources {
    pub workspace: WorkspaceId,
    pub reader: Option<PrincipalId>,
    pub scope: Arc<Scope>,
    pub dialect: Dialect,
}

impl Sources {
    /// The statement with a subquery in the place of each source.
    pub(super) fn expand(&self, statement: Sql) -> Result<Sql> {
        refuse_bare_tables(&statement.text)?;
        let (mut expanded, mut values) = (Sql::default(), statement.values.into_iter());
        expanded.text.reserve(2 * statement.text.len() + 128);
        for (index, mut piece) in statement.text.split('@').enumerate() {
            match first_word(piece) {
                _ if index == 0 => {}
                // PostgreSQL's `@>`.
                "" => expanded.text.push('@'),
                source => {
                    piece = &piece[source.len()..];
                    let index = piece.strip_prefix('[').map(first_word);
                    piece = &piece[index.map_or(0, |index| index.len() + 2)..];
                    let has_alias = piece.trim_start().starts_with(|next: char| next.is_ascii_lowercase());
                    self.write_subquery(&mut expanded, source, index, has_alias)?;
                }
            }
            expanded.text.push_str(piece);
            expanded.values.extend(values.by_ref().take(piece.matches('?').count()));
        }
        Ok(expanded)
    }

    fn write_subquery(&self, into: &mut Sql, source: &str, index: Option<&str>, has_alias: bool) -> Result<()> {
        let table = source.strip_prefix("all_").unwrap_or(source);
        let seen = seen(table).ok_or_else(|| Error::fault(format!("nothing says who sees `{table}`")))?;
        let workspace = if table == "workspaces" { "id" } else { "workspace_id" };
        into.text.extend(["(SELECT * FROM ", table]);
        if let Some(index) = index.filter(|_| self.dialect == Dialect::Sqlite) {
            into.text.extend([" INDEXED BY ", table, "_", index]);
        }
        into.text.extend([" WHERE ", workspace]);
        into.fill(" = ?", &[&self.workspace]);
        if table == source && *self.scope != Scope::Everything {
            into.and(self.condition(table, seen));
        }
        into.text.extend([") ", if has_alias { "" } else { table }]);
        Ok(())
    }

    /// What a reader that does not see everything asks of a row.
    fn condition(&self, table: &str, seen: Seen) -> Sql {
        let (is_guest, me) = (self.scope.is_guests(), self.reader);
        let with = |column: &str| format!("{table}.{column}");
        match seen {
            Seen::ByAll => sql!("TRUE"),
            Seen::ByMembers | Seen::AsWork(_) | Seen::AsPipeline | Seen::AsPlan if is_guest => sql!("FALSE"),
            Seen::ByMembers => sql!("TRUE"),
            Seen::WithProject(column) => self.project(&with(column)),
            Seen::AsPipeline => self.project(&with("project_id")),
            Seen::AsPlan => sql!("? AND ?", self.channel("plans.ticket_id"), self.project(&with("project_id"))),
            Seen::WithChannel(column) | Seen::AsWork(column) => self.channel(&with(column)),
            Seen::AsTicket => self.ticket(table),
            Seen::AsEvent => self.event(table),
            Seen::AsPerson if is_guest => sql!(
                "id = ? OR id IN (SELECT principal_id FROM project_members WHERE workspace_id = ? AND ?)
                 OR id IN (SELECT lead_id FROM projects WHERE ?)",
                me,
                self.workspace,
                self.project("project_id"),
                self.project("projects.id")
            ),
            Seen::AsPerson => sql!("TRUE"),
            Seen::AsInboxItem if is_guest => sql!(
                "? OR kind = ? AND ?",
                self.channel("inbox.channel_id"),
                InboxKind::ProjectUpdate,
                self.project("project_id")
            ),
            Seen::AsInboxItem => sql!("? AND ?", self.channel("inbox.channel_id"), self.project("project_id")),
            Seen::AsView if is_guest => sql!("shared = 0 AND (project_id IS NULL OR ?)", self.project("project_id")),
            Seen::AsView => self.project("project_id"),
            Seen::AsFile => sql!(
                "uploader_id = ? AND channel_id IS NULL AND NOT EXISTS (
                     SELECT 1 FROM postings WHERE workspace_id = artifacts.workspace_id AND artifact_id = artifacts.id)
                 OR channel_id IS NOT NULL AND ? OR EXISTS (
                    SELECT 1 FROM postings CROSS JOIN events post
                    WHERE postings.workspace_id = artifacts.workspace_id AND artifact_id = artifacts.id
                    AND post.workspace_id = postings.workspace_id AND post.seq = postings.seq AND ?)",
                me,
                self.channel("artifacts.channel_id"),
                self.event("post")
            ),
            Seen::AsTally => {
                let (Scope::AllBut { projects, .. } | Scope::Only { projects }) = &*self.scope else {
                    return sql!("TRUE");
                };
                let not = if is_guest { "" } else { "NOT" };
                sql!("scope = 'project' AND name {not} IN ?", self.dialect.texts(projects))
            }
        }
    }

    /// That this project, or the lack of one, is seen.
    fn project(&self, id: &str) -> Sql {
        match &*self.scope {
            Scope::Everything => sql!("TRUE"),
            Scope::AllBut { projects, .. } => sql!("({id} IS NULL OR {id} NOT IN ?)", self.dialect.ids(projects)),
            Scope::Only { projects } => sql!("{id} IN ?", self.dialect.ids(projects)),
        }
    }

    fn ticket(&self, row: &str) -> Sql {
        let in_project = self.project(&format!("{row}.project_id"));
        match &*self.scope {
            Scope::AllBut { at_work_in, .. } if !at_work_in.is_empty() => {
                sql!("(? OR {row}.id IN ?)", in_project, self.dialect.ids(at_work_in))
            }
            _ => in_project,
        }
    }

    /// A ticket's channel is seen with the ticket, and any other, or the lack of one, by all but guests.
    fn channel(&self, id: &str) -> Sql {
        let not = if self.scope.is_guests() { "" } else { "NOT" };
        sql!("{not} EXISTS (SELECT 1 FROM tickets place WHERE place.id = {id} AND {not} ?)", self.ticket("place"))
    }

    /// A ticket's events are seen wherever the ticket is now. A file that is in no channel has no place yet.
    fn event(&self, row: &str) -> Sql {
        let (ticket, project) = (self.channel(&format!("{row}.ticket_id")), self.project(&format!("{row}.project_id")));
        if self.scope.is_guests() {
            let kinds = Scope::guests_events();
            return sql!(
                "{row}.kind || '' IN ? AND (? OR {row}.ticket_id IS NULL AND ?)",
                kinds.as_slice(),
                ticket,
                project
            );
        }
        sql!(
            "? AND ({row}.ticket_id IS NOT NULL OR {row}.channel_id IS NOT NULL
                OR ? AND ({row}.kind NOT IN (?, ?) OR {row}.actor_id = ?))",
            ticket,
            project,
            EventKind::FileAttached,
            EventKind::FileDeleted,
            self.reader
        )
    }
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_ascii_lowercase() && letter != '_').next().unwrap_or_default()
}

fn refuse_bare_tables(text: &str) -> Result<()> {
    let reads = text
        .match_indices("FROM")
        .chain(text.match_indices("JOIN"))
        .filter(|&(at, _)| !text[..at].ends_with("DELETE "));
    for (at, keyword) in reads {
        let table = first_word(text[at + keyword.len()..].trim_start());
        if seen(table).is_some_and(|seen| seen != Seen::ByAll) {
            return Err(Error::fault(format!("a reader named `{table}` and not `@{table}`, in: {text}")));
        }
    }
    Ok(())
}
