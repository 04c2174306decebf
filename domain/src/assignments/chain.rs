//! Who passed work to whom. A chain is recorded when work is created, and never changes.

use serde::{Deserialize, Serialize};

use crate::{ids::ChainId, members::Principal};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Chain {
    /// The same for all work that grew from one request.
    pub root: ChainId,
    /// The person who started it. Without one, the coordinator is responsible.
    pub started_by: Option<Principal>,
    /// From the first agent to the one that has the work now.
    pub agents: Vec<Principal>,
}

impl Chain {
    /// The hops between agents. Work straight from a person has depth 0.
    pub fn depth(&self) -> usize {
        self.agents.len().saturating_sub(1)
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
