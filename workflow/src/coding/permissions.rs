//! Puts an agent's request for permission to a person, and records the answer, which is what sends it.

use baton_domain::assignments::Assignment;
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::coding::{AnswerPermission, AskPermission};
use baton_domain::inbox::InboxKind;

use crate::Result;
use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::inbox::NewInboxItem;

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
        if let Some(agent) = writer.worker(run.agent_id).await?
            && !writer.is_asked_about(run.id).await?
        {
            agent.check_takes_work_from(writer.actor.principal())?;
        }
        if run.answer_permission(&self, writer.actor.principal.clone(), writer.now)? {
            writer.store_assignment(&run).await?;
            writer.settle(run.id, &[InboxKind::Permission]).await?;
            let answer = [Change::added(Field::Answer, self.answer)];
            writer.record(Entry::on_assignment(EventKind::PermissionAnswered, &run).changes(answer)).await?;
        }
        Ok(run)
    }
}
