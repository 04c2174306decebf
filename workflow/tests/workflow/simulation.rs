//! Agents that stall, crash, repeat themselves, answer late, delegate, hand off and spend,
//! among people who interfere. Nothing is ever dropped.

use std::collections::BTreeSet;

use baton_domain::Command;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::shorthand::*;

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
const STEPS: usize = 500;

struct World<'a> {
    app: &'a Fixture,
    rng: StdRng,
    agents: [Actor; 5],
    last: Option<(Actor, Command)>,
}

impl World<'_> {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items.choose(&mut self.rng).unwrap().clone()
    }

    fn ticket(&mut self) -> TicketRef {
        format!("ACME-{}", self.rng.random_range(1..=6)).into()
    }

    /// Usually one that is active; sometimes a recent one that has ended, which makes the answer late.
    async fn assignment(&mut self) -> Option<(Actor, Assignment)> {
        let filter = if self.rng.random_bool(0.8) { AssignmentFilter::active() } else { AssignmentFilter::default() };
        let recent = self.app.assignments(&self.app.owner, &filter, &Paging::first(6)).await.unwrap().items;
        let assignment = recent.choose(&mut self.rng)?.clone();
        Some((self.agents.iter().find(|agent| agent.id() == Some(assignment.agent_id))?.clone(), assignment))
    }

    async fn verdict(&mut self) -> Option<Command> {
        let handoffs = self.app.handoffs(&self.app.owner, &Paging::default()).await.unwrap().items;
        let task_id = handoffs.into_iter().find(|it| it.is_open() && it.receipt.is_some())?.contract.task_id;
        Some(VerifyReceipt { task_id, ..verdict(self.rng.random_bool(0.4), "Not yet") }.into())
    }

    async fn agents_step(&mut self) -> Option<(Actor, Command)> {
        let (agent, Assignment { id, status, channel, .. }) = self.assignment().await?;
        let (other, ticket, here) = (self.pick(&NAMES), self.ticket(), TicketRef::from(channel.name.as_str()));
        let (parent, budget_cents) =
            (self.pick(&[None, channel.ticket_id.map(Into::into)]), self.pick(&[None, Some(30), Some(90)]));
        let command = match self.rng.random_range(0..25) {
            _ if !status.is_under_way() && self.rng.random_bool(0.7) && status.is_active() => ack(id).into(),
            0..2 => progress(id, "Working").into(),
            2..5 => complete(id, "Done").into(),
            5..7 => fail(id, "Crashed").into(),
            7 => Escalate { assignment: id, reason: self.pick(&["Stuck", "Locked out"]).into() }.into(),
            8 => say(&channel.name, &format!("/assign @{other} Help")).into(),
            9 => say(&channel.name, &format!("@{other} what now?")).into(),
            10 => ClaimTicket { ticket }.into(),
            11 => step(&self.pick(&[ticket, here]), self.pick(Status::ALL)).into(),
            12..17 => Delegate { budget_cents, ..delegate(other, parent.as_ref()) }.into(),
            17 => DelegateTicket(Delegate { budget_cents, ..delegate(other, parent.as_ref()) }).into(),
            18..20 => handoff(other, json!({ "task_id": null, "parent": parent, "budget_cents": budget_cents })).into(),
            20 => self.verdict().await?,
            21 => step(&here, self.pick(&[Status::Failed, Status::Cancelled])).into(),
            _ => spend(id, self.rng.random_range(0..40)).into(),
        };
        Some((agent, command))
    }

    async fn persons_step(&mut self) -> Option<(Actor, Command)> {
        let (agent, ticket) = (self.pick(&NAMES), self.ticket());
        let command = match self.rng.random_range(0..23) {
            0..5 => Assign { over_budget: true, ..Assign::ticket(agent.into(), ticket) }.into(),
            5 | 20 => say("general", &format!("/assign @{agent} Work {}", self.rng.random_range(0..9))).into(),
            21 => SetTicketBudget {
                ticket,
                budget_cents: self.pick(&[None, Some(10), Some(500)]),
                expected_version: None,
            }
            .into(),
            6 => cancel(self.assignment().await?.1.id).into(),
            7 => force(&ticket, self.pick(&[Status::Open, Status::Open, Status::Done, Status::Backlog])).into(),
            8 => delete(&ticket).into(),
            9..11 => {
                restore(&self.app.trash(&self.app.owner, &Paging::default()).await.unwrap().items.pop()?.id.into())
                    .into()
            }
            12 => {
                handoff(agent, json!({ "task_id": null, "fallback_agent": self.pick(&NAMES), "parent": ticket })).into()
            }
            13 => self.verdict().await?,
            11 => SetPaused { agent: Some(agent.into()), paused: self.rng.random_bool(0.2) }.into(),
            _ => {
                let item = inbox(self.app, &self.app.owner).await.into_iter().find(|item| item.decision)?;
                match (item.kind, item.assignment_id) {
                    (InboxKind::Escalation, Some(assignment)) => {
                        ResolveEscalation { assignment, note: None, reason: Some(item.text) }.into()
                    }
                    (InboxKind::LateResult, Some(assignment)) => AcceptLateResult { assignment }.into(),
                    (InboxKind::Returned, Some(assignment)) if item.ticket.is_none() && self.rng.random_bool(0.3) => {
                        GiveUp { assignment }.into()
                    }
                    (InboxKind::Receipt, _) => self.verdict().await?,
                    (InboxKind::Approval, _) => {
                        DecideApproval { approval: item.approval_id?, approve: true, reason: None, preview: None }
                            .into()
                    }
                    _ => Dismiss { item: item.id }.into(),
                }
            }
        };
        Some((self.app.owner.clone(), command))
    }

    async fn step(&mut self) {
        let next = match self.rng.random_range(0..20) {
            0..13 => self.agents_step().await,
            13..17 => self.persons_step().await,
            17..19 => self.last.clone(),
            _ => return self.app.pass(self.pick(&[secs(20), secs(20), mins(20), mins(31), hours(25)])).await,
        };
        if let Some((actor, command)) = next.clone() {
            let outcome = self.app.run(&actor, command, None).await;
            assert!(matches!(outcome, Ok(_) | Err(Error::Refused(_))), "{next:?}: {outcome:?}");
            self.last = next;
        }
    }
}

async fn check_chains_and_reservations(app: &Fixture) {
    // A chain never changes and no step makes many, so looking at the newest covers them all.
    for Assignment { chain, .. } in
        app.assignments(&app.owner, &AssignmentFilter::default(), &Paging::first(8)).await.unwrap().items
    {
        let distinct: BTreeSet<_> = chain.agents.iter().map(|agent| agent.id).collect();
        assert!(chain.depth() <= DEEPEST && distinct.len() == chain.agents.len(), "{chain}");
    }
    let agents = app.agent_meters(&app.owner).await.unwrap().into_iter().map(|(_, meter)| meter);
    for meter in agents.chain(app.ticket_meter(&app.owner, &"ACME-1".into()).await.ok()) {
        assert!(meter.budget_cents.is_none_or(|budget| meter.reserved_cents <= budget), "{meter:?}");
    }
}

#[tokio::test]
async fn no_work_is_dropped_and_no_chain_or_reservation_outgrows_its_limit() {
    for seed in 0..2 {
        Fixture::each(async |app| {
            let (agents, _) = (team(app, NAMES).await, tickets::<6>(app).await);
            configure(app, "a", json!({ "fallback_agent": "b", "max_parallel": 1 })).await;
            configure(app, "b", json!({ "fallback_agent": "c", "budget_cents": 400 })).await;
            configure(app, "c", json!({ "fallback_agent": "a", "delivery": "pull" })).await;
            configure(app, "d", json!({ "budget_cents": 300 })).await;
            let careful = Some(Autonomy::ActWithApproval);
            app.ok(&app.owner, SetChannelAutonomy { channel: "ACME-2".into(), agent: "e".into(), autonomy: careful })
                .await;
            app.ok(
                &app.owner,
                SetTicketBudget { ticket: "ACME-1".into(), budget_cents: Some(200), expected_version: None },
            )
            .await;
            let mut world = World { app, rng: StdRng::seed_from_u64(seed), agents, last: None };
            for _ in 0..STEPS {
                world.step().await;
                check_nothing_is_dropped(app).await;
                check_chains_and_reservations(app).await;
            }
            // Whoever is removed, and whenever, what they held goes to a person.
            for name in NAMES {
                app.ok(&app.owner, RemoveMember { member: name.into() }).await;
                check_nothing_is_dropped(app).await;
            }
            let ends: BTreeSet<_> =
                assignments(app, json!({})).await.iter().map(|it| it.status).filter(|it| !it.is_active()).collect();
            let seen: BTreeSet<_> =
                app.audit_records(&app.owner, 0, 100_000).await.unwrap().into_iter().map(|it| it.kind).collect();
            for kind in ["DelegationRefused", "HandoffSent", "ReceiptSubmitted", "UsageReported"] {
                assert!(seen.contains(kind), "seed {seed} should meet a {kind}");
            }
            assert_eq!(ends.len(), 4, "seed {seed} should meet every kind of end: {ends:?}");
        })
        .await;
    }
}
