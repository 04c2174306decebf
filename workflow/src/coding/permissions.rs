//! Puts an agent's request for permission to a person, and records the answer, which is what sends it.

use baton_domain::assignments::Assignment;
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::coding::{AnswerPermission, AskPermission};
use baton_domain::ids::AssignmentId;
use baton_domain::inbox::InboxKind;
use baton_domain::members::Actor;

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::inbox::NewInboxItem;
use crate::{Baton, Error, Result};

impl Baton {
    /// Those of the runs that ask something which only others may answer.
    pub async fn asking_others(&self, actor: &Actor, runs: &[Assignment]) -> Result<Vec<AssignmentId>> {
        let mut found = Vec::new();
        for run in runs.iter().filter(|run| run.open_permission().is_some() || run.escalation.is_some()) {
            if Error::unless_refused(self.reader(actor).await?.check_may_answer(run).await)?.is_none() {
                found.push(run.id);
            }
        }
        Ok(found)
    }
}

impl Reader {
    async fn check_may_answer(&mut self, run: &Assignment) -> Result<()> {
        if let Some(agent) = self.worker(run.agent_id).await?
            && !self.is_asked_about(run.id).await?
        {
            agent.check_takes_work_from(self.actor.principal())?;
        }
        Ok(())
    }
}

impl Handle for AskPermission {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let mut run = writer.own_assignment(self.assignment).await?;
        writer.actor.check_own_token()?;
        let Some(permission) = run.ask_permission(&self, writer.now)? else { return Ok(()) };
        writer.store_assignment(&run).await?;
        let question = NewInboxItem::on_assignment(InboxKind::Permission, &run, &permission.question(&run.agent));
        writer
            .record(Entry::on_assignment(EventKind::PermissionRequested, &run).note(Some(permission.command)))
            .await?;
        writer.ask(&run.chain, question).await.map(drop)
    }
}

impl Handle for AnswerPermission {
    async fn handle(self, writer: &mut Writer) -> Result<Assignment> {
        let mut run = writer.assignment(self.assignment).await?;
        writer.check_may_answer(&run).await?;
        if run.answer_permission(&self, writer.actor.principal.clone(), writer.now)? {
            writer.store_assignment(&run).await?;
            writer.settle(run.id, &[InboxKind::Permission]).await?;
            let answer = [Change::added(Field::Answer, self.answer)];
            writer.record(Entry::on_assignment(EventKind::PermissionAnswered, &run).changes(answer)).await?;
        }
        Ok(run)
    }
}
