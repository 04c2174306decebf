//! A row that an earlier import has stored: what is new in it is merged into its ticket.

use std::collections::HashMap;

use baton_domain::{
    audit::{Event, Field, Replay},
    import::{Changed, ImportedRelation, ImportedTicket, Merge, Unrelated, is_native},
    links::RelationKind,
    members::Via,
    tickets::{FieldChange, Ticket},
};

use super::{digest, projects::Named, tickets::Step};
use crate::{Error, Result, audit::RECORD, command::Writer, store::Json};

/// A ticket by its events.
struct History {
    /// As it would be if only imports and syncs had changed it.
    brought: Replay,
    whole: Replay,
    edited_here: bool,
}

impl<'a> Step<'a> {
    pub(super) async fn update(
        &mut self,
        writer: &mut Writer,
        row: &'a ImportedTicket,
        stored: &HashMap<String, Ticket>,
    ) -> Result<()> {
        // Its copy may be from before another row for it, under another of its keys.
        let before = writer.ticket_even_in_trash(&stored[&row.external_key].id.into()).await?;
        let history = writer.history(&before).await?;
        let after = self.merged(writer, row, &before, &history).await?;
        let mut fields: Vec<_> = before.changes_to(&after).iter().map(|change| change.field).collect();
        let after = writer.update_ticket(&before, after).await?;

        let since = writer.counters.head.seq;
        if writer.merge_all_comments(&after, &row.comments, &mut self.people).await? > 0 {
            self.answer.warnings.push(row.note("A comment was edited both here and in the file. Baton's text stays."));
        }
        fields.extend((writer.counters.head.seq > since).then_some(Field::Content));

        let (since, brought) = (writer.counters.head.seq, history.brought.collaborators());
        let is_brought =
            |name: &str| self.people.member(name).is_some_and(|it| brought.iter().any(|row| row.principal_id == it.id));
        let roles: Vec<_> = row.collaborators.iter().filter(|it| !is_brought(&it.person)).cloned().collect();
        writer.add_collaborators(&after, &roles, &mut self.people).await?;
        fields.extend((writer.counters.head.seq > since).then_some(Field::Collaborator));

        let is_new = |relation: &&ImportedRelation| self.is_new(relation, stored.get(&relation.target), row, &history);
        let relations: Vec<_> = row.relations.iter().filter(is_new).cloned().collect();
        fields.extend(relations.iter().any(|it| it.kind == RelationKind::SubIssueOf).then_some(Field::Parent));
        fields.extend(relations.iter().any(|it| it.kind != RelationKind::SubIssueOf).then_some(Field::Relation));

        let (key, updated_at) = (row.external_key.clone(), row.updated_at.filter(|_| !history.edited_here));
        self.answer.unrelated.push(Unrelated { row: row.row, key, relations, digest: digest(row), updated_at });
        if !fields.is_empty() {
            self.answer.changed.push(Changed { key: after.key, title: before.fields.title, fields });
        }
        Ok(())
    }

    /// The ticket with the fields that have changed in the file and not here.
    async fn merged(
        &mut self,
        writer: &mut Writer,
        row: &'a ImportedTicket,
        before: &Ticket,
        history: &History,
    ) -> Result<Ticket> {
        let mut theirs = before.clone();
        let project = self.fill(writer, row, &mut theirs).await?;
        let unsaid = self.unsaid.fill_out(&mut theirs.fields, &history.brought.ticket, before);
        let kept = writer.imprint(&self.source.id, &row.external_key).await?;
        let base = kept.unwrap_or_else(|| self.people.imprint(&history.brought.ticket));
        let mut file = self.people.imprint(&theirs);
        unsaid.into_iter().for_each(|field| file.keep(field, &base));
        if row.iteration.is_some() && theirs.iteration.is_none() {
            file.keep(Field::Iteration, &base);
        }
        if project == Some(Named::Deleted) {
            file.keep(Field::Project, &base);
        }
        // The tracker's own word for the status is the same, so whatever it was mapped to stands.
        let is_unmapped = row.raw_status.is_some() && row.mapped_status(&self.source.statuses).is_none();
        if is_unmapped && !is_native(self.provider) && file.agrees(&base, Field::RawStatus) {
            file.keep(Field::Status, &base);
        }
        let Merge { mut taken, mut clashing } = base.merge(&file, &self.people.imprint(before));
        // A file takes nothing out of a private project.
        if writer.if_private(before.project_id()).await?.is_some() {
            clashing.extend(taken.extract_if(.., |&mut field| field == Field::Project));
        }
        clashing.into_iter().for_each(|field| self.report_clash(row, &before.key, field));
        let origin = writer.origin(&self.source.id, &row.external_key).conditions();
        writer.db.execute(sql!("UPDATE origins SET imprint = ? WHERE ?", Json(file), origin)).await?;

        let mut after = before.clone();
        for change in before.changes_to(&theirs).iter().filter(|change| taken.contains(&change.field.family())) {
            FieldChange::read(change).map_err(Error::fault)?.into_iter().for_each(|change| after.apply(change));
        }
        if after.status != before.status {
            (after.started_at, after.blocked_at, after.finished_at) =
                (theirs.started_at, theirs.blocked_at, theirs.finished_at);
        }
        Ok(after)
    }

    /// Whether to add a relation: not if the ticket has it, or if an import brought it and someone has removed it.
    fn is_new(
        &mut self,
        relation: &ImportedRelation,
        target: Option<&Ticket>,
        row: &ImportedTicket,
        history: &History,
    ) -> bool {
        let History { brought, whole, .. } = history;
        if relation.kind != RelationKind::SubIssueOf {
            let mut links = brought.links.iter().chain(&whole.links);
            return !links.any(|link| link.kind == relation.kind && Some(link.id) == target.map(|it| it.id));
        }
        let (brought, here) = (&brought.ticket.parent, &whole.ticket.parent);
        if target.is_some_and(|target| [brought, here].contains(&&Some(target.key.clone()))) {
            return false;
        }
        if brought != here {
            self.report_clash(row, &whole.ticket.key, Field::Parent);
        }
        brought == here
    }

    fn report_clash(&mut self, row: &ImportedTicket, key: &str, field: Field) {
        let field = field.label();
        self.answer
            .warnings
            .push(row.note(&format!("Its {field} has changed both in the file and here, so {key} keeps its own.")));
    }
}

impl Writer {
    async fn history(&mut self, ticket: &Ticket) -> Result<History> {
        let query = sql!(
            "SELECT {RECORD} FROM @events e WHERE e.ticket_id = ? AND e.kind || '' IN ? ORDER BY e.seq",
            ticket.id,
            Replay::KINDS
        );
        let blank = Replay::new(ticket.id, ticket.key.clone());
        let mut history = History { brought: blank.clone(), whole: blank, edited_here: false };
        for event in self.db.all::<Event>(query).await? {
            match event.via {
                Via::Import | Via::Sync => history.brought.apply(event.clone()).map_err(Error::fault)?,
                _ => history.edited_here = true,
            }
            history.whole.apply(event).map_err(Error::fault)?;
        }
        Ok(history)
    }
}
