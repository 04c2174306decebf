//! Moves a ticket in the manual order. Hidden and deleted tickets keep their places, so no two ever share one.

use baton_domain::Refusal;
use baton_domain::ids::TicketRef;
use baton_domain::tickets::{Rank, RankTicket, Side, Ticket};
use baton_domain::undo::MOST_UNDONE;

use crate::Result;
use crate::command::{Handle, Writer};

impl Handle for RankTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        if self.along.len() > MOST_UNDONE {
            return Err(Refusal::over_limit(format!("At most {MOST_UNDONE} tickets are moved at once.")).into());
        }
        let (side, other) = self.beside.read()?;
        let other = writer.ticket(other).await?;
        let first = writer.put_beside(&other, side, &self.ticket).await?;
        let mut last = first.clone();
        for ticket in &self.along {
            last = writer.put_beside(&last, Side::After, ticket).await?;
        }
        Ok(first)
    }
}

impl Writer {
    async fn put_beside(&mut self, other: &Ticket, side: Side, ticket: &TicketRef) -> Result<Ticket> {
        let ticket = self.ticket(ticket).await?;
        if other.id == ticket.id {
            return Err(Refusal::invalid(format!("{} cannot be put beside itself.", ticket.key)).into());
        }
        let Some(rank) = self.rank_beside(&other.place(), side, &ticket).await? else { return Ok(ticket) };
        self.edit_ticket(&ticket, |it| it.rank = Some(rank)).await
    }

    /// Nothing if the ticket is there already.
    async fn rank_beside(&mut self, place: &Rank, side: Side, ticket: &Ticket) -> Result<Option<Rank>> {
        let (beyond, direction) = if side == Side::Before { ("<", "DESC") } else { (">", "ASC") };
        let nearest = sql!(
            "SELECT place FROM @all_tickets[by_place] WHERE place {beyond} ? ORDER BY place {direction} LIMIT 1",
            place
        );
        let neighbour: Option<Rank> = self.db.first(nearest).await?;
        Ok(match side {
            _ if neighbour == Some(ticket.place()) => None,
            Side::Before => Some(Rank::between(neighbour.as_ref(), place)?),
            Side::After => {
                // A ticket that is yet to be made comes after it.
                let end = Rank::of_number(self.counters.last_number + 1);
                Some(Rank::between(Some(place), &neighbour.unwrap_or(end))?)
            }
        })
    }

    /// Gives this copy of a ticket a rank that it had or, if another has taken that since, the next.
    pub async fn put_back_rank(&mut self, ticket: &mut Ticket, rank: Option<Rank>) -> Result<()> {
        let place = rank.clone().unwrap_or_else(|| Rank::of_number(ticket.number));
        if !self.db.exists(sql!("@all_tickets[by_place] WHERE place = ? AND id <> ?", place, ticket.id)).await? {
            ticket.rank = rank;
        } else if let Some(next) = self.rank_beside(&place, Side::After, ticket).await? {
            ticket.rank = Some(next);
        }
        Ok(())
    }
}
