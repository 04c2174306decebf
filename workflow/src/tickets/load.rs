//! Finds tickets.

use baton_domain::{
    Code, Refusal,
    ids::{TicketId, TicketRef},
    tickets::Ticket,
};

use super::columns::{FIELDS, REST, REST_JOINS, ROW_JOINS};
use crate::{
    Result,
    command::Reader,
    store::{Arg, Load, Sql},
};

impl Reader {
    /// A ticket outside the trash.
    pub async fn ticket(&mut self, reference: &TicketRef) -> Result<Ticket> {
        let ticket = self.ticket_even_in_trash(reference).await?;
        if ticket.deleted_at.is_some() {
            return Err(Refusal::new(Code::NotFound, format!("{} is in the trash.", ticket.key)).into());
        }
        Ok(ticket)
    }

    pub async fn ticket_even_in_trash(&mut self, reference: &TicketRef) -> Result<Ticket> {
        let condition = match reference.id() {
            Some(id) => sql!("t.id = ?", id),
            None if let Some((source, key)) = reference.as_str().rsplit_once(':') => {
                sql!("t.id = (SELECT ticket_id FROM @origins WHERE source = ? AND key = ?)", source, key)
            }
            None => sql!("t.number = ?", self.actor.workspace.ticket_number(reference.as_str())),
        };
        Ok(self.ticket_where(condition).await?.ok_or_else(|| Refusal::not_found("ticket", reference))?)
    }

    pub async fn ticket_where(&mut self, condition: Sql) -> Result<Option<Ticket>> {
        let query = sql!("SELECT {FIELDS}, {REST} FROM @tickets t {ROW_JOINS} {REST_JOINS} WHERE ?", condition);
        Ok(self.all_shown(query).await?.into_iter().next())
    }

    /// The tickets in which a unique `column` has one of these values, each with its value. Those in the trash too.
    pub async fn tickets_by<T: Arg + Load>(
        &mut self,
        column: &'static str,
        values: &[T],
        condition: Sql,
    ) -> Result<Vec<(T, Ticket)>> {
        let mut found = Vec::new();
        for values in values.chunks(Sql::MOST_VALUES) {
            let query = sql!(
                "SELECT wanted.column1, {FIELDS}, {REST} FROM ? AS wanted CROSS JOIN @tickets t {ROW_JOINS} {REST_JOINS}
                 WHERE t.{column} = wanted.column1 AND ?", Sql::table(values), condition);
            found.extend(self.all_shown::<(T, Ticket)>(query).await?);
        }
        Ok(found)
    }

    /// Oldest first, those in the trash too.
    pub async fn ticket_ids_where(&mut self, condition: Sql) -> Result<Vec<TicketId>> {
        let query = sql!("SELECT t.id FROM @tickets t WHERE ?", condition);
        let mut ids: Vec<TicketId> = self.db.all(query).await?;
        ids.sort_unstable();
        Ok(ids)
    }
}
