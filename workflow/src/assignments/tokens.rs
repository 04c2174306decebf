//! A run's own token, which an agent gives to the program that does the work.

use baton_domain::{
    Refusal,
    assignments::{Assignment, IssueRunToken, RunToken},
    ids::AssignmentId,
    members::Issued,
};

use crate::{Result, command::Handle, command::Writer, secrets::issue};

/// How each begins. No API token does: those go on in hexadecimal.
pub(crate) const RUN_TOKEN: &str = "baton_run";

impl Handle for IssueRunToken {
    async fn handle(self, writer: &mut Writer) -> Result<Issued<RunToken>> {
        writer.actor.check_own_token()?;
        let run = writer.own_assignment(self.assignment).await?;
        run.check_active()?;
        if self.supervised {
            writer.store_assignment(&Assignment { supervised: true, ..run }).await?;
        }
        let token = writer.actor.token.ok_or_else(|| Refusal::forbidden("Ask for a run's token with an API token."))?;
        let (secret, secret_hash) = issue(RUN_TOKEN);
        let rest = columns! { workspace_id: writer.workspace, token_id: token, secret_hash: secret_hash };
        writer.db.execute(columns! { assignment_id: self.assignment }.upsert_into("run_tokens", rest)).await?;
        Ok(Issued { item: RunToken { assignment_id: self.assignment }, token: Some(secret) })
    }
}

impl Writer {
    pub(super) async fn revoke_run_token(&mut self, assignment: AssignmentId) -> Result<()> {
        self.db.execute(sql!("DELETE FROM run_tokens WHERE assignment_id = ?", assignment)).await.map(drop)
    }
}
