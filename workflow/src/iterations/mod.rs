//! Iterations: making and editing them, and moving on from one to the next.

mod reports;

use baton_domain::Refusal;
use baton_domain::assignments::TimerKind;
use baton_domain::audit::EventKind;
use baton_domain::ids::IterationRef;
use baton_domain::iterations::{
    Cadence, CreateIteration, DeleteIteration, EditIteration, Iteration, IterationTag, MOST_ITERATIONS,
};
use baton_domain::search::fold;
use baton_domain::tickets::{Readiness, Ticket};

use crate::Result;
use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::secrets::new_id;

load_fields!(Iteration { id, version, name, start_date, end_date, repeats, closed_at });
load_fields!(IterationTag { id, name });

impl Reader {
    pub async fn cadence(&mut self) -> Result<Cadence> {
        let query = sql!(
            "SELECT id, version, name, start_date, end_date, repeats, closed_at FROM @iterations ORDER BY start_date"
        );
        Ok(Cadence { all: self.db.all(query).await?, today: self.today().await? })
    }

    /// Those that have not ended, the earliest first.
    pub async fn open_iterations(&mut self) -> Result<Vec<IterationTag>> {
        self.db.all(sql!("SELECT id, name FROM @iterations WHERE closed_at IS NULL ORDER BY start_date")).await
    }

    /// Puts this copy of a ticket in the iteration.
    pub async fn plan_for(&mut self, ticket: &mut Ticket, reference: &IterationRef) -> Result<()> {
        let iteration = find(&self.cadence().await?, reference)?;
        if ticket.iteration != Some(iteration.tag()) {
            iteration.check_takes(ticket)?;
            ticket.iteration = Some(iteration.tag());
        }
        Ok(())
    }
}

fn find(cadence: &Cadence, reference: &IterationRef) -> Result<Iteration, Refusal> {
    cadence.find(reference).cloned().ok_or_else(|| Refusal::not_found("iteration", reference))
}

impl Writer {
    /// Does what the day calls for: adds the next iteration, closes those that have ended, and sets the timer.
    pub async fn keep_cadence(&mut self) -> Result<()> {
        let mut baton = self.as_baton();
        loop {
            let cadence = baton.cadence().await?;
            if cadence.wants_another() {
                baton.store_iteration(None, &cadence.following(new_id())).await?;
            } else if let Some((ended, next)) = cadence.overdue() {
                baton.close_iteration(ended, next.map(Iteration::tag)).await?;
            } else {
                let workspace = baton.workspace;
                return baton.set_timer_on(TimerKind::Iterations, workspace, cadence.next_turn()).await;
            }
        }
    }

    /// With no next one, its unfinished tickets stay in it.
    async fn close_iteration(&mut self, ended: &Iteration, next: Option<IterationTag>) -> Result<()> {
        let close = sql!("UPDATE iterations SET closed_at = ? WHERE id = ?", self.now, ended.id);
        self.db.execute(close).await?;
        self.record(Entry::new(EventKind::IterationClosed, &ended.name)).await?;
        if next.is_none() {
            return Ok(());
        }
        let unfinished =
            sql!("t.iteration_id = ? AND t.status || '' NOT IN ?", ended.id, Readiness::CLEARED.as_slice());
        let tickets = self.ticket_ids_where(unfinished).await?;
        self.edit_all(&tickets, "iteration_id", |ticket| ticket.iteration.clone_from(&next)).await
    }

    /// Without [`Self::keep_cadence`], which must follow.
    pub async fn add_iteration(&mut self, new: CreateIteration) -> Result<Iteration> {
        self.check_room("iterations", MOST_ITERATIONS).await?;
        let cadence = self.cadence().await?;
        let usual = cadence.following(new_id());
        let iteration = new.into_patch(&usual).apply(&usual)?;
        cadence.check(&iteration)?;
        self.store_iteration(None, &iteration).await.map(|()| iteration)
    }

    async fn store_iteration(&mut self, before: Option<&Iteration>, it: &Iteration) -> Result<()> {
        let row = columns! {
            workspace_id: self.workspace,
            version: it.version,
            name: it.name,
            folded_name: fold(&it.name),
            start_date: it.start_date,
            end_date: it.end_date,
            repeats: it.repeats,
        };
        self.db.execute(columns! { id: it.id }.upsert_into("iterations", row)).await?;
        let kind = if before.is_some() { EventKind::IterationUpdated } else { EventKind::IterationCreated };
        self.record(Entry::new(kind, &it.name).changes(it.changes_from(before))).await.map(drop)
    }

    async fn revise_iteration(&mut self, before: &Iteration, mut after: Iteration, seen: Option<i64>) -> Result<()> {
        self.revise(before, &mut after, seen).await?;
        if after == *before { Ok(()) } else { self.store_iteration(Some(before), &after).await }
    }

    /// As it is once the cadence has been kept.
    async fn settled(&mut self, iteration: &Iteration) -> Result<Iteration> {
        self.keep_cadence().await?;
        Ok(find(&self.cadence().await?, &iteration.id.into())?)
    }
}

impl Handle for CreateIteration {
    async fn handle(self, writer: &mut Writer) -> Result<Iteration> {
        let iteration = writer.add_iteration(self).await?;
        writer.settled(&iteration).await
    }
}

impl Handle for EditIteration {
    async fn handle(self, writer: &mut Writer) -> Result<Iteration> {
        let cadence = writer.cadence().await?;
        let before = find(&cadence, &self.iteration)?;
        let after = self.patch.apply(&before)?;
        cadence.check(&after)?;
        writer.revise_iteration(&before, after, self.patch.expected_version).await?;
        writer.settled(&before).await
    }
}

impl Handle for DeleteIteration {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let cadence = writer.cadence().await?;
        let Iteration { id, name, .. } = find(&cadence, &self.iteration)?;
        let mut baton = writer.as_baton();
        let tickets = baton.ticket_ids_where(sql!("t.iteration_id = ?", id)).await?;
        baton.edit_all(&tickets, "iteration_id", |ticket| ticket.iteration = None).await?;
        drop(baton);

        let its = columns! { workspace_id: writer.workspace, iteration_id: id }.conditions();
        writer.db.execute(sql!("DELETE FROM iteration_tickets WHERE ?", its)).await?;
        writer.db.execute(sql!("DELETE FROM iterations WHERE id = ?", id)).await?;
        writer.forget_versions(id).await?;
        writer.record(Entry::new(EventKind::IterationDeleted, &name)).await?;
        if let [.., before, last] = &*cadence.all
            && last.id == id
        {
            writer.revise_iteration(before, Iteration { repeats: false, ..before.clone() }, None).await?;
        }
        writer.keep_cadence().await
    }
}
