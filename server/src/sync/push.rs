//! Empties the outbox. What the tracker refuses holds up no other ticket, field or comment.

use baton_connectors::remote::RemoteError;
use baton_domain::audit::Field;
use baton_domain::ids::TicketId;
use baton_domain::sync::{ClaimSending, Mirror, Pushed, RemoteName, SettlePush};
use baton_workflow::{Outgoing, OutgoingComment};

use super::run::{Halt, Run};

/// Sets a refusal aside, so that the rest is still tried. Any other failure ends the run.
fn set_aside(outcome: Result<(), Halt>, refusal: &mut Option<String>) -> Result<(), Halt> {
    match outcome {
        Err(Halt::Remote(RemoteError::Refused(reason))) => _ = refusal.get_or_insert(reason),
        other => other?,
    }
    Ok(())
}

impl Run<'_> {
    /// `is_pulled` tells whether this run has seen all that has arrived there.
    pub async fn push(&self, is_pulled: bool) -> Result<(), Halt> {
        if self.lease.connection.read_only {
            return Ok(());
        }
        for ticket in self.baton.waiting_tickets(self.lease.connection.id).await? {
            let mut refusal = None;
            let outcome = self.push_ticket(ticket, is_pulled, &mut refusal).await;
            set_aside(outcome, &mut refusal)?;
            if let Some(reason) = refusal {
                self.settle(ticket, Pushed::Refused { reason }).await?;
            }
        }
        Ok(())
    }

    async fn push_ticket(&self, ticket: TicketId, is_pulled: bool, refusal: &mut Option<String>) -> Result<(), Halt> {
        let outgoing = || self.baton.outgoing(&self.lease.actor, ticket);
        let claim = |token| self.execute(ClaimSending { ticket, token, is_pulled });
        let Some(Outgoing { tie, mirror, .. }) = outgoing().await? else { return Ok(()) };
        if tie.is_stuck() && !self.lease.is_sweep {
            return Ok(());
        }
        self.baton.renew(self.lease).await?;
        match (tie.remote, tie.publication) {
            // It may have changed or gone since the pull.
            (Some(remote), _) => self.look_up(ticket, &remote.id, &remote.handle).await?,
            (None, Some(sending)) if claim(sending.token).await? => {
                let mut created = self.tracker.create(sending.token, &mirror).await?;
                created.token = Some(sending.token);
                self.store(vec![created]).await?;
            }
            (None, _) => return Ok(()),
        }

        let Some(Outgoing { tie, mirror, comments }) = outgoing().await? else { return Ok(()) };
        let Some(remote) = &tie.remote else { return Ok(()) };
        let fields: Vec<_> = tie.pending.keys().copied().collect();
        match self.push_fields(ticket, remote, &mirror, &fields).await {
            Err(Halt::Remote(RemoteError::Refused(_))) if fields.len() > 1 => {
                for &field in &fields {
                    set_aside(self.push_fields(ticket, remote, &mirror, &[field]).await, refusal)?;
                }
            }
            together => set_aside(together, refusal)?,
        }
        if refusal.is_some()
            && fields.contains(&Field::Labels)
            && let Some(rest) = tie.without_long_labels(&mirror)
        {
            set_aside(self.push_fields(ticket, remote, &rest, &[Field::Labels]).await, refusal)?;
        }
        for OutgoingComment { token, version, content } in comments {
            if claim(token).await? {
                let sent = async {
                    self.tracker.comment(remote, token, &content).await?;
                    self.settle(ticket, Pushed::Comment { token, version }).await
                };
                set_aside(sent.await, refusal)?;
            }
        }
        Ok(())
    }

    async fn push_fields(
        &self,
        ticket: TicketId,
        remote: &RemoteName,
        mirror: &Mirror,
        fields: &[Field],
    ) -> Result<(), Halt> {
        if fields.is_empty() {
            return Ok(());
        }
        let answer = Box::new(self.tracker.update(remote, mirror, fields).await?);
        self.settle(ticket, Pushed::Fields { fields: fields.to_vec(), sent: Box::new(mirror.clone()), answer }).await
    }

    async fn settle(&self, ticket: TicketId, outcome: Pushed) -> Result<(), Halt> {
        Ok(self.execute(SettlePush { ticket, outcome }).await?)
    }
}
