//! The demo's plan, which goes on as the visitor approves its tickets.

use baton_domain::links::{AddRelation, RelationKind};
use baton_domain::members::Actor;
use baton_domain::plans::RunPlan;
use baton_domain::tickets::CreateTicket;

use super::demo::description;
use crate::{Baton, Result};

/// Each with the places of its blockers.
const STEPS: [(&str, &[usize]); 4] = [
    ("Store gift cards and their balances", &[]),
    ("Sell gift cards", &[0]),
    ("Pay with a gift card", &[0]),
    ("Announce gift cards", &[1, 2]),
];

impl Baton {
    pub async fn demo_plan(&self, me: &Actor, agent: &str) -> Result<()> {
        let ticket =
            |title: &str| CreateTicket { description: Some(description(title)), ..CreateTicket::titled(title) };
        let parent = self.execute(me, ticket("Offer gift cards")).await?.id;
        let mut made = Vec::new();
        for (title, blockers) in STEPS {
            let step = CreateTicket { parent: Some(parent.into()), assignee: Some(agent.into()), ..ticket(title) };
            let step = self.execute(me, step).await?.id;
            made.push(step);
            for &blocker in blockers {
                self.execute(
                    me,
                    AddRelation { ticket: step.into(), kind: RelationKind::BlockedBy, target: made[blocker].into() },
                )
                .await?;
            }
        }
        self.execute(me, RunPlan { ticket: Some(parent.into()), ..RunPlan::default() }).await.map(drop)
    }
}
