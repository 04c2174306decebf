//! Short ways to write the commands and questions that many tests share.

use baton_domain::import::{ImportTickets, ImportedTicket};
pub use baton_domain::{
    Code, agents::*, assignments::*, audit::*, channels::*, coding::*, collaborators::*, delegation::*, following::*,
    handoffs::*, ids::*, inbox::*, iterations::*, labels::*, links::*, mail::*, members::*, page::*, pipelines::*,
    plans::*, projects::*, teams::*, templates::*, tickets::*, undo::*, views::*, webhooks::*,
};
pub use baton_workflow::{Error, testing::*};

pub fn from<T: serde::de::DeserializeOwned>(fields: serde_json::Value) -> T {
    serde_json::from_value(fields).unwrap()
}

pub fn edit(ticket: &TicketRef, patch: serde_json::Value) -> EditTicket {
    EditTicket { ticket: ticket.clone(), patch: serde_json::from_value(patch).unwrap() }
}

pub fn step(ticket: &TicketRef, status: Status) -> SetStatus {
    SetStatus { ticket: ticket.clone(), change: StatusChange::to(status) }
}

pub fn force(ticket: &TicketRef, status: Status) -> SetStatus {
    SetStatus { ticket: ticket.clone(), change: StatusChange::forced(status, None) }
}

pub fn relate(ticket: &TicketRef, kind: RelationKind, target: &TicketRef) -> AddRelation {
    AddRelation { ticket: ticket.clone(), kind, target: target.clone() }
}

pub fn comment(ticket: &TicketRef, content: &str) -> PostComment {
    PostComment { ticket: ticket.clone(), content: content.into() }
}

pub fn delete(ticket: &TicketRef) -> DeleteTicket {
    DeleteTicket { ticket: ticket.clone() }
}

pub fn restore(ticket: &TicketRef) -> RestoreTicket {
    RestoreTicket { ticket: ticket.clone() }
}

pub fn code<T>(outcome: Result<T, Error>) -> Option<Code> {
    outcome.err().map(|error| error.into_refusal().code)
}

/// `ACME-1` and onward.
pub async fn tickets<const N: usize>(app: &Fixture) -> [TicketRef; N] {
    let mut made = Vec::new();
    for index in 0..N {
        made.push(app.new_ticket(&format!("Ticket {index}")).await);
    }
    made.try_into().unwrap()
}

/// The keys that a filter lists, read two to a page so that every cursor is used.
pub async fn listed(app: &Fixture, filter: serde_json::Value) -> Vec<String> {
    let (filter, mut paging, mut keys) = (serde_json::from_value(filter).unwrap(), Paging::first(2), Vec::new());
    loop {
        let page = app.tickets(&app.owner, &filter, &paging).await.unwrap();
        keys.extend(page.items.into_iter().map(|row| row.key));
        let Some(cursor) = page.next_cursor else { return keys };
        paging.cursor = Some(cursor);
    }
}

/// The latest events that match, oldest first.
pub async fn events(app: &Fixture, filter: serde_json::Value) -> Vec<Event> {
    let filter = AuditFilter { order: Some(Order::Newest), ..serde_json::from_value(filter).unwrap() };
    app.audit(&app.owner, &filter, &Paging::first(200)).await.unwrap().items.into_iter().rev().collect()
}

/// Another node on the same database, whose writes do not queue with this one's.
pub async fn second_node(app: &Fixture) -> baton_workflow::Baton {
    baton_workflow::Baton::open(&app.database.location, app.clock.clone()).await.unwrap()
}

pub fn secs(count: i64) -> jiff::SignedDuration {
    jiff::SignedDuration::from_secs(count)
}

pub fn mins(count: i64) -> jiff::SignedDuration {
    jiff::SignedDuration::from_mins(count)
}

pub fn hours(count: i64) -> jiff::SignedDuration {
    jiff::SignedDuration::from_hours(count)
}

pub fn say(channel: &str, content: &str) -> PostMessage {
    PostMessage { channel: channel.into(), content: content.into() }
}

pub fn ack(assignment: AssignmentId) -> Acknowledge {
    Acknowledge { assignment }
}

pub fn progress(assignment: AssignmentId, message: &str) -> ReportProgress {
    ReportProgress { assignment, message: message.into() }
}

pub fn complete(assignment: AssignmentId, summary: &str) -> Complete {
    Complete { assignment, status: Outcome::Completed, summary: summary.into() }
}

pub fn fail(assignment: AssignmentId, reason: &str) -> Complete {
    Complete { status: Outcome::Failed, ..complete(assignment, reason) }
}

pub fn cancel(assignment: AssignmentId) -> CancelAssignment {
    CancelAssignment { assignment, reason: None }
}

/// Agents with these names, and the channel `general`.
pub async fn team<const N: usize>(app: &Fixture, names: [&str; N]) -> [Actor; N] {
    app.ok(&app.owner, CreateChannel { name: "general".into() }).await;
    let mut agents = Vec::new();
    for name in names {
        agents.push(app.agent(name).await);
    }
    agents.try_into().unwrap()
}

pub async fn configure(app: &Fixture, agent: &str, patch: serde_json::Value) {
    app.ok(&app.owner, EditAgent { agent: agent.into(), patch: serde_json::from_value(patch).unwrap() }).await;
}

/// The owner gives an agent work in `general`.
pub async fn give(app: &Fixture, agent: &str) -> AssignmentId {
    app.ok(&app.owner, Assign::in_channel(agent.into(), "general".into(), "Do the work")).await.id
}

/// The owner dispatches a ticket to an agent, which acknowledges it.
pub async fn start_on(app: &Fixture, ticket: &TicketRef, agent: &Actor) -> AssignmentId {
    let id = app.ok(&app.owner, Assign::ticket(agent.name().into(), ticket.clone())).await.id;
    app.ok(agent, ack(id)).await.id
}

pub async fn state(app: &Fixture, id: AssignmentId) -> AssignmentStatus {
    app.assignment(&app.owner, id).await.unwrap().status
}

/// Oldest first.
pub async fn assignments(app: &Fixture, filter: serde_json::Value) -> Vec<Assignment> {
    let filter = serde_json::from_value(filter).unwrap();
    app.assignments(&app.owner, &filter, &Paging::first(200)).await.unwrap().items.into_iter().rev().collect()
}

pub async fn inbox(app: &Fixture, of: &Actor) -> Vec<InboxItem> {
    app.inbox(of, &Paging::first(200)).await.unwrap().items
}

/// The kinds of decision that wait for someone, newest first.
pub async fn decisions(app: &Fixture, of: &Actor) -> Vec<InboxKind> {
    inbox(app, of).await.into_iter().filter(|item| item.decision).map(|item| item.kind).collect()
}

pub fn delegate(agent: &str, parent: Option<&TicketRef>) -> Delegate {
    Delegate { parent: parent.cloned(), ..Delegate::to(agent.into(), "A part") }
}

/// Has `from` delegate to `to`, which acknowledges.
pub async fn pass_on(app: &Fixture, from: &Actor, to: &Actor, work: Delegate) -> (TicketRef, AssignmentId) {
    let Delegated { ticket, assignment } = app.ok(from, work).await;
    (ticket.key.into(), app.ok(to, ack(assignment.id)).await.id)
}

pub fn spend(assignment: AssignmentId, cents: i64) -> ReportUsage {
    ReportUsage { assignment, cost_cents: Some(cents), tokens: None }
}

/// The handoff `T`, due in two hours, with any of its fields replaced.
pub fn handoff(agent: &str, fields: serde_json::Value) -> SendHandoff {
    let mut all = serde_json::json!({
        "agent": agent, "task_id": "T", "task": "Write the report", "acceptance_criteria": ["Short", "True"],
        "deadline": "2h", "priority": "high",
    });
    all.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(all).unwrap()
}

/// Acknowledges the handoff `T`, and submits a receipt for it.
pub async fn deliver(app: &Fixture, agent: &Actor, result: &str) -> Handoff {
    app.ok(agent, AcknowledgeHandoff { task_id: "T".into() }).await;
    app.ok(agent, SubmitReceipt { task_id: "T".into(), result: result.into(), evidence: None }).await
}

pub fn verdict(accept: bool, reason: &str) -> VerifyReceipt {
    VerifyReceipt { task_id: "T".into(), accept, reason: Some(reason.into()) }
}

pub fn over_mcp(actor: &Actor) -> Actor {
    Actor { via: Via::Mcp, ..actor.clone() }
}

pub async fn pipeline(app: &Fixture, trigger: &str, filter: serde_json::Value, steps: serde_json::Value) -> Pipeline {
    let fields = serde_json::json!({ "name": trigger, "trigger": trigger, "filter": filter, "steps": steps });
    app.ok(&app.owner, from::<CreatePipeline>(fields)).await
}

/// Oldest first, once the pipelines have caught up.
pub async fn runs(app: &Fixture) -> Vec<Run> {
    app.catch_up().await;
    app.pipeline_runs(&app.owner, &RunFilter::default(), &Paging::first(200))
        .await
        .unwrap()
        .items
        .into_iter()
        .rev()
        .collect()
}

/// One step of a first import.
pub fn import_step(provider: &str, tickets: Vec<ImportedTicket>) -> ImportTickets {
    let source = baton_domain::import::Source::of(provider, "", &Default::default(), &[]);
    ImportTickets {
        provider: provider.into(),
        source,
        again: false,
        tickets,
        unsaid: Default::default(),
        ordered_behind: None,
    }
}

/// The kinds of notice that someone has, newest first.
pub async fn notices(app: &Fixture, of: &Actor) -> Vec<InboxKind> {
    inbox(app, of).await.into_iter().filter(|item| !item.decision).map(|item| item.kind).collect()
}

/// Dispatches a ticket with something to say.
pub fn tell(agent: &str, ticket: &TicketRef, text: &str) -> Assign {
    Assign { description: Some(text.into()), ..Assign::ticket(agent.into(), ticket.clone()) }
}

pub fn review(ticket: &TicketRef, accept: bool, reason: &str) -> ReviewTicket {
    ReviewTicket { ticket: ticket.clone(), review: Review { accept, reason: Some(reason.into()), ..Review::default() } }
}

pub async fn newest_run(app: &Fixture) -> Assignment {
    assignments(app, serde_json::json!({})).await.pop().unwrap()
}

/// The task, as its agent is given it.
pub async fn prompt(app: &Fixture, agent: &Actor, run: AssignmentId) -> String {
    app.briefing(agent, run).await.unwrap().description
}

pub async fn ticket_with(app: &Fixture, mut fields: serde_json::Value) -> TicketRef {
    fields["title"] = "A ticket".into();
    app.ok(&app.owner, from::<CreateTicket>(fields)).await.key.into()
}

pub async fn block(app: &Fixture, blocker: &TicketRef, blocked: &TicketRef) {
    app.ok(&app.owner, relate(blocker, RelationKind::Blocking, blocked)).await;
}

pub fn when_ready(agent: &str, ticket: &TicketRef) -> Assign {
    Assign { when: Start::Ready, ..Assign::ticket(agent.into(), ticket.clone()) }
}

/// The agent does the work, and the owner approves it.
pub async fn finish(app: &Fixture, agent: &Actor, run: AssignmentId, result: &str) {
    let ticket = app.ok(agent, ack(run)).await.ticket.unwrap().into();
    app.ok(agent, complete(run, result)).await;
    app.ok(&app.owner, review(&ticket, true, "Good")).await;
}

/// By a member of its repository. If it has ended, it did so just now.
pub fn pull_request(number: u64, title: &str, state: PullState) -> RemotePullRequest {
    RemotePullRequest {
        url: format!("https://github.com/acme/shop/pull/{number}"),
        number,
        title: title.into(),
        body: String::new(),
        branch: "a-branch".into(),
        commit: "b".repeat(40),
        is_from_fork: false,
        is_outsiders: false,
        is_into_default_branch: true,
        state,
        checks: None,
        updated_at: jiff::Timestamp::MAX,
        ended_at: (!state.is_open()).then_some(jiff::Timestamp::MAX),
    }
}

pub async fn note(app: &Fixture, found: RemotePullRequest) {
    let sync = app.system_actor("acme", Via::Sync).await.unwrap();
    app.ok(&sync, NotePullRequest { found, since: Some(app.now()), opened_for: None }).await;
}

/// The owner's command, and its undo.
pub async fn undoable(app: &Fixture, command: impl Into<baton_domain::Command>) -> Undo {
    let key = baton_workflow::random_secret();
    let outcome = app.run(&app.owner, command.into(), Some(key.clone())).await;
    assert!(matches!(outcome, Ok(_) | Err(Error::Refused(_))), "{outcome:?}");
    Undo { requests: vec![key], ..Undo::default() }
}

pub fn put(ticket: &TicketRef, side: Side, other: &TicketRef) -> RankTicket {
    RankTicket { ticket: ticket.clone(), beside: Beside::new(side, other.clone()), along: Vec::new() }
}

/// As [`listed`], by their numbers.
pub async fn numbers(app: &Fixture, filter: serde_json::Value) -> Vec<i64> {
    listed(app, filter).await.iter().map(|key| key["ACME-".len()..].parse().unwrap()).collect()
}

/// The project `Secret`, and a member who is not in it.
pub async fn outsider_of_secret(app: &Fixture) -> Actor {
    app.ok(&app.owner, from::<CreateProject>(serde_json::json!({ "name": "Secret", "visibility": "private" }))).await;
    app.person("milo", Role::Member).await
}
