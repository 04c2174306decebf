//! Agents that stall, crash, repeat themselves, answer late, delegate, hand off and spend,
//! among people who interfere, answer, review and run plans. Nothing is ever dropped, or started before its blockers.

use std::collections::{BTreeMap, BTreeSet};

use baton_domain::Command;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::shorthand::*;

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
const STEPS: usize = 700;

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

    fn words(&mut self) -> String {
        format!("Remark {}", self.rng.random::<u32>())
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
        let (agent, Assignment { id, status, channel, follow_ups, .. }) = self.assignment().await?;
        let (other, ticket, here) = (self.pick(&NAMES), self.ticket(), TicketRef::from(channel.name.as_str()));
        let (parent, budget_cents) =
            (self.pick(&[None, channel.ticket_id.map(Into::into)]), self.pick(&[None, Some(30), Some(90)]));
        let command = match self.rng.random_range(0..25) {
            _ if !status.is_under_way() && self.rng.random_bool(0.7) && status.is_active() => ack(id).into(),
            0..2 | 22 if !follow_ups.is_empty() => {
                TakeFollowUps { assignment: id, follow_ups: vec![self.pick(&follow_ups).id] }.into()
            }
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

    /// On the sub-tickets of `ACME-7`, which block each other and the rest.
    async fn planning(&mut self, agent: &str, other: TicketRef) -> Option<Command> {
        let part = TicketRef::from(format!("ACME-{}", self.rng.random_range(8..=12)));
        let latest =
            self.app.plans(&self.app.owner, &PlanSubject::default(), &Paging::first(1)).await.unwrap().items.pop();
        let Some(plan) = latest.filter(|plan| plan.status.is_live()) else {
            let budget_cents = self.pick(&[None, Some(60)]);
            return Some(
                RunPlan { ticket: Some("ACME-7".into()), max_parallel: Some(2), budget_cents, ..RunPlan::default() }
                    .into(),
            );
        };
        Some(match self.rng.random_range(0..12) {
            0..2 => when_ready(agent, &other).into(),
            2 => relate(&part, RelationKind::Blocking, &other).into(),
            3..7 => force(&part, self.pick(&[Status::Done, Status::Done, Status::Open, Status::Cancelled])).into(),
            7 => EditPlan { plan: plan.id, patch: from(json!({ "budget_cents": null })) }.into(),
            8..10 => SteerPlan { plan: plan.id, steering: Steering::Resume }.into(),
            _ => SteerPlan { plan: plan.id, steering: self.pick(Steering::ALL) }.into(),
        })
    }

    async fn persons_step(&mut self) -> Option<(Actor, Command)> {
        let (agent, ticket) = (self.pick(&NAMES), self.ticket());
        let command = match self.rng.random_range(0..36) {
            28.. => self.planning(agent, ticket).await?,
            23..28 => {
                let run = self.assignment().await?.1;
                Assign { over_budget: true, ..tell(&run.agent, &run.ticket_id?.into(), &self.words()) }.into()
            }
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
                    (InboxKind::Escalation, Some(assignment)) => ResolveEscalation {
                        assignment,
                        note: self.rng.random_bool(0.7).then(|| self.words()),
                        reason: Some(item.text),
                    }
                    .into(),
                    (InboxKind::Review, _) => {
                        review(&item.ticket?.into(), self.rng.random_bool(0.3), &self.words()).into()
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

/// Each is with one run or was left aloud, and only its last run counts as having had it.
async fn check_follow_ups(app: &Fixture) -> BTreeSet<FollowUpState> {
    use FollowUpState::*;
    let (runs, mut ways) = (assignments(app, json!({})).await, BTreeMap::<_, Vec<_>>::new());
    for run in &runs {
        run.follow_ups.iter().for_each(|it| ways.entry(it.id).or_default().push((it.state, run.status)));
    }
    for way in ways.values() {
        let [before @ .., (state, status)] = way.as_slice() else { continue };
        let is_kept = if status.is_active() {
            matches!(state, Waiting | Briefed | Delivered)
        } else {
            matches!(state, Delivered | Undelivered)
        };
        assert!(is_kept && before.iter().all(|&(state, _)| state == PassedOn), "{way:?}");
    }
    let sent = runs.iter().filter(|run| run.status.is_active() && run.status != AssignmentStatus::Queued);
    let at_work: Vec<_> =
        sent.filter_map(|run| Some((run.agent_id, run.channel.ticket_id?, run.trigger == Trigger::Claim))).collect();
    assert_eq!(at_work.iter().collect::<BTreeSet<_>>().len(), at_work.len(), "two runs of one agent on one ticket");
    ways.into_values().flatten().map(|(state, _)| state).collect()
}

/// Whatever the last step has let out of its wait, unless a person asked for that, has no blocker left.
/// Gives how many there were.
async fn check_releases(app: &Fixture, after: &mut i64) -> usize {
    let mut released = events(app, json!({ "kind": "AssignmentReleased" })).await;
    released.retain(|event| event.seq > *after && event.actor.kind == ActorKind::System);
    *after = released.last().map_or(*after, |event| event.seq);
    for event in &released {
        let links = app.relations(&app.owner, &event.ticket_id.unwrap().into()).await.unwrap();
        let mut blockers = links.iter().filter(|link| link.kind == RelationKind::BlockedBy);
        assert!(blockers.all(|link| Readiness::CLEARED.contains(&link.status)), "{event:?} in spite of {links:?}");
    }
    released.len()
}

#[tokio::test]
async fn no_work_is_dropped_and_no_chain_or_reservation_outgrows_its_limit() {
    for seed in 0..2 {
        Fixture::each(async |app| {
            let (agents, _) = (team(app, NAMES).await, tickets::<7>(app).await);
            let mut parts = Vec::new();
            for name in NAMES {
                parts.push(ticket_with(app, json!({ "parent": "ACME-7", "assignee": name })).await);
            }
            for (blocker, blocked) in [(0, 2), (1, 2), (1, 3), (2, 4), (3, 4)] {
                block(app, &parts[blocker], &parts[blocked]).await;
            }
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
            let (mut met, mut checked_up_to, mut releases) = (BTreeSet::new(), 0, 0);
            for step in 0..STEPS {
                world.step().await;
                if step % 20 == 0 {
                    met.extend(check_follow_ups(app).await);
                }
                check_nothing_is_dropped(app).await;
                check_chains_and_reservations(app).await;
                releases += check_releases(app, &mut checked_up_to).await;
            }
            assert!(releases >= 3, "seed {seed} should start work that waited: {releases}");
            // Whoever is removed, and whenever, what they held goes to a person.
            for name in NAMES {
                app.ok(&app.owner, RemoveMember { member: name.into() }).await;
                check_nothing_is_dropped(app).await;
            }
            assert!(
                met.contains(&FollowUpState::Delivered) && met.contains(&FollowUpState::PassedOn),
                "seed {seed}: {met:?}"
            );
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
