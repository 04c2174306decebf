//! A decision is always with a person who can see what it is about.

use std::collections::HashMap;

use baton_domain::ids::{InboxItemId, PrincipalId, ProjectId};
use baton_domain::members::Principal;
use baton_domain::scope::Place;

use crate::Error;
use crate::Result;
use crate::command::Writer;
use crate::members::PRINCIPAL;
use crate::store::Sql;

impl Writer {
    /// The person if they see the place and these projects. Or else the project's lead, the coordinator, or an owner.
    pub(super) async fn one_who_sees(
        &mut self,
        person: &Principal,
        place: Place,
        projects: &[ProjectId],
    ) -> Result<Principal> {
        let Some(home) = self.if_private(place.project).await?.or(projects.first().copied()) else {
            return Ok(person.clone());
        };
        let lead = Error::unless_refused(self.project(&home.into()).await)?.and_then(|project| project.lead);
        let others = [self.decider(lead.as_ref()).await?, Some(self.coordinator().await?)];
        for candidate in [person.clone()].into_iter().chain(others.into_iter().flatten()) {
            let scope = self.scope_of(candidate.id).await?;
            if scope.sees(place) && projects.iter().all(|&project| scope.sees_project(Some(project))) {
                return Ok(candidate);
            }
        }
        self.first_owner().await
    }

    /// Someone can no longer decide, so their decisions pass to the coordinator.
    pub async fn pass_on_decisions(&mut self, from: PrincipalId) -> Result<()> {
        let coordinator = self.seeing_all().coordinator().await?.id;
        self.trace.hid_something = true;
        self.hand_over(sql!("recipient_id = ?", from), coordinator).await
    }

    /// Passes on the decisions about private things that their people no longer see.
    pub async fn reroute_decisions(&mut self) -> Result<()> {
        let query = sql!(
            "SELECT i.id, {PRINCIPAL}, hidden.project_id FROM @inbox i CROSS JOIN @principals p
             LEFT JOIN @tickets t ON t.id = i.channel_id CROSS JOIN @private_projects hidden
             WHERE i.decision = 1 AND p.id = i.recipient_id AND hidden.project_id IN (t.project_id, i.project_id)"
        );
        let mut heirs = HashMap::new();
        for (item, person, project) in self.db.all::<(InboxItemId, Principal, ProjectId)>(query).await? {
            let heir = match heirs.get(&(person.id, project)) {
                Some(&heir) => heir,
                None => self.one_who_sees(&person, Place::default(), &[project]).await?.id,
            };
            heirs.insert((person.id, project), heir);
            if heir != person.id {
                self.hand_over(sql!("id = ?", item), heir).await?;
            }
        }
        Ok(())
    }

    async fn hand_over(&mut self, decisions: Sql, to: PrincipalId) -> Result<()> {
        let update = sql!(
            "UPDATE inbox SET recipient_id = ?, read = 0, snoozed_until = NULL, mail_at = ?
             WHERE workspace_id = ? AND decision = 1 AND ?",
            to,
            self.if_mailed(self.now),
            self.workspace,
            decisions
        );
        self.db.execute(update).await.map(drop)
    }
}
