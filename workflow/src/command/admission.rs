//! Checks that a command's actor still has its access. It may have lost a role or a token while the command waited.

use std::sync::Arc;

use baton_domain::members::{Actor, Role};
use baton_domain::scope::Scope;

use super::Writer;
use crate::Result;

/// The actors that were checked since the batch last wrote anything that could change the answer.
#[derive(Default)]
pub(super) struct Admitted {
    writes: u64,
    actors: Vec<(Actor, Role, Arc<Scope>)>,
}

impl Writer {
    pub(super) async fn admit_actor(&mut self) -> Result<()> {
        if self.admitted.writes != self.db.writes() {
            self.admitted = Admitted { writes: self.db.writes(), actors: Vec::new() };
        }
        let actor = self.actor.clone();
        if let Some((_, role, scope)) = self.admitted.actors.iter().find(|(other, ..)| *other == actor).cloned() {
            self.actor.role = role;
            self.set_scope(scope);
            return Ok(());
        }
        self.refresh_actor().await?;
        let admitted = (actor, self.actor.role, self.scope().clone());
        self.admitted.actors.push(admitted);
        Ok(())
    }
}
