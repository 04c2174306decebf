//! Empties the outbox. A ticket that the tracker refuses holds up no other.

use baton_connectors::remote::RemoteError;
use baton_domain::ids::TicketId;
use baton_domain::sync::{ClaimSending, Pushed, SettlePush};
use baton_workflow::Outgoing;

use super::run::{Halt, Run};

impl Run<'_> {
    pub async fn push(&self) -> Result<(), Halt> {
        if self.lease.connection.read_only {
            return Ok(());
        }
        for ticket in self.baton.waiting_tickets(self.lease.connection.id).await? {
            match self.push_ticket(ticket).await {
                Err(Halt::Remote(RemoteError::Refused(reason))) => {
                    self.settle(ticket, Pushed::Refused { reason }).await?
                }
                other => other?,
            }
        }
        Ok(())
    }

    async fn push_ticket(&self, ticket: TicketId) -> Result<(), Halt> {
        let outgoing = || self.baton.outgoing(&self.lease.actor, ticket);
        let Some(Outgoing { tie, mirror, .. }) = outgoing().await? else { return Ok(()) };
        match (tie.remote, tie.publication) {
            // It may have changed or gone since the pull.
            (Some(remote), _) => self.look_up(ticket, &remote.id, &remote.handle).await?,
            (None, Some(sending)) if self.execute(ClaimSending { ticket, token: sending.token }).await? => {
                let mut created = self.tracker.create(sending.token, &mirror).await?;
                created.token = Some(sending.token);
                self.store(vec![created]).await?;
            }
            (None, _) => return Ok(()),
        }

        let Some(Outgoing { tie, mirror, comments }) = outgoing().await? else { return Ok(()) };
        let Some(remote) = tie.remote else { return Ok(()) };
        let fields: Vec<_> = tie.pending.into_keys().collect();
        if !fields.is_empty() {
            let answer = Box::new(self.tracker.update(&remote, &mirror, &fields).await?);
            self.settle(ticket, Pushed::Fields { fields, sent: Box::new(mirror), answer }).await?;
        }
        for (token, content) in comments {
            if self.execute(ClaimSending { ticket, token }).await? {
                self.tracker.comment(&remote, token, &content).await?;
                self.settle(ticket, Pushed::Comment { token }).await?;
            }
        }
        Ok(())
    }

    async fn settle(&self, ticket: TicketId, outcome: Pushed) -> Result<(), Halt> {
        Ok(self.execute(SettlePush { ticket, outcome }).await?)
    }
}
