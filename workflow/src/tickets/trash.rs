//! The trash: deleting a subtree, listing what was deleted, and restoring it.

use baton_domain::{
    Refusal,
    ids::{TicketId, TicketRef},
    members::Actor,
    page::{Page, Paging, Pair},
    scope::Scope,
    tickets::{Company, DeleteTicket, Deleted, RestoreTicket, Restored, Ticket, TicketRow},
};

use super::{ROW, ROW_JOINS};
use crate::{Baton, Error, Result, command::Handle, command::Reader, command::Writer};

impl Baton {
    /// The tickets that were deleted, latest first, without the descendants that went with them.
    pub async fn trash(&self, actor: &Actor, paging: &Paging) -> Result<Page<TicketRow>> {
        let (size, Pair(at, number)) = (paging.size()?, paging.position::<Pair>()?.unwrap_or(Pair(i64::MAX, 0)));
        let query = sql!(
            "SELECT {ROW} FROM @tickets t {ROW_JOINS}
             WHERE t.deleted_at IS NOT NULL AND t.deleted_with = t.id
               AND (t.deleted_at, t.number) < (?, ?)
             ORDER BY t.deleted_at DESC, t.number DESC LIMIT ?",
            at,
            number,
            size + 1
        );
        let rows = self.reader(actor).await?.all_shown(query).await?;
        Ok(Page::cut(rows, size, |row: &TicketRow| {
            Pair(row.deleted_at.unwrap_or_default().as_microsecond(), row.number)
        }))
    }
}

impl Handle for DeleteTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Deleted> {
        let root = writer.ticket(&self.ticket).await?;
        let subtree = writer.subtree(root.id).await?;
        if **writer.scope() != Scope::Everything && writer.seeing_all().subtree(root.id).await?.len() > subtree.len() {
            let detail =
                format!("{} has sub-tickets that you cannot see, which would go with it. Ask an admin.", root.key);
            return Err(Refusal::forbidden(detail).into());
        }
        let tag = root.tag();
        writer.move_across(&subtree.iter().map(|&(id, _)| (id, &tag)).collect::<Vec<_>>(), true).await?;
        Ok(Deleted { key: root.key, count: subtree.len() as i64 })
    }
}

impl Handle for RestoreTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Restored> {
        let ticket = writer.ticket_even_in_trash(&self.ticket).await?;
        let parent = sql!(
            "t.deleted_at IS NOT NULL AND t.id = (SELECT parent_id FROM @tickets WHERE id = ? AND deleted_with = id)",
            ticket.id
        );
        if let Some(parent) = writer.ticket_where(parent).await?.filter(|_| ticket.deleted_at.is_some()) {
            let detail =
                format!("{} belongs under {}, which is in the trash too. Restore that first.", ticket.key, parent.key);
            return Err(Refusal::invalid(detail).into());
        }
        writer.restore_anywhere(ticket.id).await
    }
}

impl Reader {
    /// Nothing for a ticket that is not in the trash.
    pub async fn company_in_trash(&mut self, ticket: &Ticket) -> Result<Option<Company>> {
        let Some(deleted_at) = ticket.deleted_at else { return Ok(None) };
        let taken_by =
            sql!("SELECT key FROM @tickets WHERE id = (SELECT deleted_with FROM @tickets WHERE id = ?)", ticket.id);
        if let Some(key) = self.db.first(taken_by).await?.filter(|key: &String| *key != ticket.key) {
            return Ok(Some(Company::Above(key)));
        }
        let below = sql!(
            "SELECT COUNT(*) FROM @tickets WHERE deleted_at = ? AND deleted_with = ? AND id <> deleted_with",
            deleted_at,
            ticket.id
        );
        Ok(Some(Company::Below(self.db.one(below).await?)))
    }
}

impl Writer {
    /// At the top of the tree, if its parent cannot take it back.
    pub async fn restore_anywhere(&mut self, ticket: TicketId) -> Result<Restored> {
        let (mut restored, ids) = self.restore_tree(&ticket.into()).await?;
        let dropped = self.seeing_all().revive_links(&ids).await?;
        restored.dropped.splice(..0, dropped.into_iter().map(|(_, why)| why));
        Ok(restored)
    }

    /// Also gives the tickets that came back, whose links are yet to be checked.
    pub async fn restore_tree(&mut self, root: &TicketRef) -> Result<(Restored, Vec<TicketId>)> {
        let root = self.ticket_even_in_trash(root).await?;
        let Some(deleted_at) = root.deleted_at else {
            return Ok((Restored { ticket: root, count: 0, dropped: Vec::new() }, Vec::new()));
        };
        let taken_by = sql!("t.id = (SELECT deleted_with FROM @tickets WHERE id = ?)", root.id);
        let taken_by = self.seeing_all().ticket_where(taken_by).await?;
        if let Some(other) = taken_by.filter(|other| other.id != root.id) {
            let detail = format!("{} was deleted with {}. Restore that, and both come back.", root.key, other.key);
            return Err(Refusal::invalid(detail).into());
        }

        let together = sql!("t.deleted_at = ? AND t.deleted_with = ?", deleted_at, root.id);
        let count = self.ticket_ids_where(together.clone()).await?.len() as i64;
        let mut writer = self.seeing_all();
        let ids = writer.ticket_ids_where(together).await?;
        let tag = root.tag();
        writer.move_across(&ids.iter().map(|&id| (id, &tag)).collect::<Vec<_>>(), false).await?;
        let mut dropped = Vec::new();
        let restored = writer.ticket(&root.id.into()).await?;
        let ticket = match writer.check_place(&restored).await {
            Err(Error::Refused(refusal)) => {
                dropped.push(format!("{} came back without its parent. {refusal}", root.key));
                let mut detached = restored.clone();
                detached.set_parent(None);
                writer.update_ticket(&restored, detached).await?
            }
            other => other.map(|()| restored)?,
        };
        Ok((Restored { ticket, count, dropped }, ids))
    }

    /// Refuses if the ticket's parent has since gone to the trash, or moved too deep to take it back.
    async fn check_place(&mut self, ticket: &Ticket) -> Result<()> {
        let Some(parent) = ticket.parent_id else { return Ok(()) };
        let parent = self.ticket(&parent.into()).await?.tag();
        self.place_under(&mut ticket.clone(), &parent).await
    }
}
