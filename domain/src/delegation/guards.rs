//! The four guards on work that one agent creates for another.

use super::{Autonomy, Funds};
use crate::{Code, Refusal, assignments::Chain, members::Principal};

/// Work from a person has depth 0, so in person → A → B → C → D, D cannot delegate.
pub const DEEPEST: usize = 3;

/// One agent's giving work to another, with the facts that the guards judge.
#[derive(Clone, Copy, Debug)]
pub struct Hop<'a> {
    /// The chain that the work would have: it ends with the delegator and the delegate.
    pub chain: &'a Chain,
    pub delegator_level: Autonomy,
    pub delegate_level: Autonomy,
    /// The tightest of the budgets that the work would bill, if it would bill any.
    pub funds: Option<&'a Funds>,
    pub budget_cents: Option<i64>,
}

pub(super) fn refused(code: Code, why: impl std::fmt::Display) -> Refusal {
    Refusal::new(code, format!("Delegation refused: {why}"))
}

impl Hop<'_> {
    pub fn check(&self) -> Result<(), Refusal> {
        let chain = self.chain;
        let [above @ .., delegator, delegate] = chain.agents.as_slice() else { return Ok(()) };
        let (Principal { name: from, .. }, Principal { name: to, .. }) = (delegator, delegate);
        if chain.depth() > DEEPEST {
            let why = format!("{chain} would be {} hops deep, and the limit is {DEEPEST}.", chain.depth());
            return Err(refused(Code::DelegationDepth, format!("{why} Do the work yourself, or escalate.")));
        }
        if delegator.id == delegate.id || above.iter().any(|agent| agent.id == delegate.id) {
            let why = format!("{to} is in this chain already: {chain}. Choose another agent, or escalate.");
            return Err(refused(Code::DelegationCycle, why));
        }
        if self.delegate_level > self.delegator_level {
            let why = format!(
                "{to} is `{}` here, above {from}'s `{}`, and delegating cannot borrow that. Ask a person to assign it.",
                self.delegate_level, self.delegator_level
            );
            return Err(refused(Code::DelegationAutonomy, why));
        }
        self.funds.map_or(Ok(()), |funds| funds.check(self.budget_cents))
    }
}
