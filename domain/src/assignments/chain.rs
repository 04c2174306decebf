//! Who passed work to whom. A chain is recorded when work is created, and never changes.

use serde::{Deserialize, Serialize};

use crate::{
    ids::{AssignmentId, ChainId, PlanId, TicketId},
    members::Principal,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Chain {
    /// The same for all work that grew from one request.
    pub root: ChainId,
    /// The person who started it. Without one, the coordinator is responsible.
    pub started_by: Option<Principal>,
    /// From the first agent to the one that has the work now.
    pub agents: Vec<Principal>,
    /// The tickets whose trees the work is billed to, beside all of `agents`.
    #[serde(default)]
    pub trees: Vec<TicketId>,
    /// The plans that it is billed to as well.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plans: Vec<PlanId>,
    /// The assignment under which it was delegated.
    #[serde(default)]
    pub parent: Option<AssignmentId>,
}

impl Chain {
    /// The hops between agents. Work straight from a person has depth 0.
    pub fn depth(&self) -> usize {
        self.agents.len().saturating_sub(1)
    }

    /// The agent that gave the last one its work.
    pub fn delegator(&self) -> Option<&Principal> {
        self.agents.iter().nth_back(1)
    }

    pub fn includes(&self, agent: &Principal) -> bool {
        self.agents.iter().any(|it| it.id == agent.id)
    }

    /// The chain of `agent` when it takes up a ticket that was recorded with this one.
    #[must_use]
    pub fn taken_up_by(self, agent: Principal) -> Self {
        if self.includes(&agent) { self.mentioning(agent) } else { self.retried(agent) }
    }

    /// The chain of `agent` when it delegates below a ticket that was recorded with this one: no shorter, whoever it is.
    #[must_use]
    pub fn continued_by(mut self, agent: Principal) -> Self {
        if !self.includes(&agent) {
            return self.retried(agent);
        }
        self.agents.retain(|it| it.id != agent.id);
        self.extended(agent)
    }

    #[must_use]
    pub fn billing(mut self, trees: impl IntoIterator<Item = TicketId>) -> Self {
        self.trees.extend(trees);
        self.trees.sort_unstable();
        self.trees.dedup();
        self
    }

    #[must_use]
    pub fn in_plans(mut self, plans: impl IntoIterator<Item = PlanId>) -> Self {
        self.plans.extend(plans);
        self.plans.sort_unstable();
        self.plans.dedup();
        self
    }

    /// The chain of what is done in the run that has the chain `run`. It keeps its own agents, which the guards judge.
    #[must_use]
    pub fn within(self, run: Self) -> Self {
        Self { agents: self.agents, ..run }.billing(self.trees).in_plans(self.plans)
    }

    /// The chain of work that its last agent gives to `agent`.
    #[must_use]
    pub fn extended(mut self, agent: Principal) -> Self {
        self.agents.push(agent);
        self
    }

    /// The chain of the same work, tried again by `agent`.
    #[must_use]
    pub fn retried(mut self, agent: Principal) -> Self {
        self.agents.pop();
        self.extended(agent)
    }

    /// The chain of `agent` when a person gives it this one's work. The agents before have no say in that.
    #[must_use]
    pub fn given_by_hand(self, agent: Principal) -> Self {
        Self { agents: vec![agent], parent: None, ..self }
    }

    /// The chain in which `agent` acts when this one's last agent mentions it. Answering someone above is no new hop.
    #[must_use]
    pub fn mentioning(mut self, agent: Principal) -> Self {
        self.agents.truncate(self.agents.iter().position(|it| it.id == agent.id).unwrap_or(usize::MAX));
        self.extended(agent)
    }
}

/// `Person → first → second`.
impl std::fmt::Display for Chain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<_> = self.started_by.iter().chain(&self.agents).map(|it| it.name.as_str()).collect();
        f.write_str(&names.join(" → "))
    }
}
