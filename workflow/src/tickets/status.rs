//! Changing a ticket's status.

use baton_domain::{
    assignments::check_nothing_waits,
    audit::{Change, EventKind, Field},
    coding::check_landed,
    collaborators::check_completion,
    limits,
    tickets::{Move, SetStatus, Status, StatusChange, StatusOutcome},
};

use super::save::Grounds;
use crate::{Result, audit::Entry, command::Handle, command::Writer};

impl Handle for SetStatus {
    async fn handle(self, writer: &mut Writer) -> Result<StatusOutcome> {
        let StatusChange { status, force, reason, expected_version } = self.change;
        let reason = limits::optional_prose("reason", reason.as_deref())?;
        let before = writer.ticket(&self.ticket).await?;
        let decision = before.status.decide_move(status, force, &writer.actor)?;
        let asked = [Change::new(Field::Status, before.status, status)];
        if decision != Move::Needless {
            before.check_version(&asked, expected_version, &writer.actor)?;
        }
        let closes = decision != Move::Needless && status.is_terminal();
        let handoff = if closes { writer.seeing_all().handoff_on(before.id).await? } else { None };
        if let Some(handoff) = handoff {
            if writer.fails_attempt(&handoff, &before, status, reason.as_deref()).await? {
                let ticket = writer.ticket(&self.ticket).await?;
                return Ok(StatusOutcome { applied: false, allowed: ticket.status.successors().to_vec(), ticket });
            }
            handoff.check_closing(&writer.actor, status)?;
        }
        let (applied, ticket) = match decision {
            Move::Needless => (false, before),
            Move::Ignored => {
                let ignored = Entry::on_ticket(EventKind::TicketMoveIgnored, &before).changes(asked).note(reason);
                writer.record(ignored).await?;
                (false, before)
            }
            Move::Allowed | Move::Forced => {
                if writer.actor.is_automation() && matches!(status, Status::InReview | Status::Done) {
                    check_nothing_waits(&writer.active_on(before.id).await?)?;
                }
                if writer.actor.is_automation() && status == Status::Done {
                    check_landed(&before, &writer.runs_on(before.id).await?)?;
                }
                if status == Status::Done {
                    let collaborators = writer.collaborators(&before).await?;
                    check_completion(&writer.actor, &before, &collaborators)?;
                }
                let mut after = before.clone();
                after.enter(status, reason.as_deref(), writer.now);
                writer.check_unlocked(&before, &after).await?;
                let grounds = Grounds { reason, forced: decision == Move::Forced, ..Grounds::default() };
                (true, writer.update_ticket_on(grounds, &before, after).await?)
            }
        };
        Ok(StatusOutcome { applied, allowed: ticket.status.successors().to_vec(), ticket })
    }
}
