//! A small workspace that shows what Baton does. Everything in it is labelled as a demo.

use baton_domain::{
    agents::CreateAgent,
    channels::PostComment,
    collaborators::{CollaboratorRole, SetCollaborator},
    ids::TicketRef,
    links::{AddRelation, RelationKind},
    members::{Account, Actor, NewAccount, NewWorkspace, SetUp, Via, Workspace},
    projects::{Color, CreateProject},
    schedule::add_days,
    tickets::{CreateTicket, LinkPullRequest, Priority, SetStatus, Status, StatusChange},
};
use jiff::{SignedDuration, tz::TimeZone};

use super::demo_weeks::DAYS;
use crate::{Baton, Clock, Result, random_secret};

const CODER: &str = "demo-coder";
const TESTER: &str = "demo-tester";

/// Name, colour, days until the target date, and description.
pub(super) const PROJECTS: [(&str, Color, i64, &str); 3] = [
    ("Checkout rebuild", Color::Blue, 21, "A demo project: one page from basket to receipt, with no lost payments."),
    ("Search quality", Color::Green, 45, "A demo project: shoppers find what they mean, however they spell it."),
    ("Platform upkeep", Color::Orange, 90, "A demo project: the work that keeps the shop running."),
];

/// Depth in the tree, title, status, priority, assignee and labels. A root starts the next project.
type Line = (usize, &'static str, Status, Priority, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const TICKETS: &[Line] = {
    use {Priority::*, Status::*};
    &[
        (0, "Ship the one-page checkout", InProgress, High, "me", &["epic"]),
        (1, "Design the payment step", Done, Medium, "me", &["design"]),
        (1, "Take card payments", InProgress, Urgent, CODER, &["payments"]),
        (2, "Tokenize cards in the browser", Done, High, CODER, &["payments", "security"]),
        (2, "Retry a declined charge once", InReview, High, CODER, &["payments"]),
        (2, "Handle the bank's challenge page", Open, Medium, CODER, &["payments"]),
        (1, "Send a receipt by e-mail", Open, Medium, "", &["email"]),
        (1, "Test checkout from basket to receipt", Blocked, High, TESTER, &["testing"]),
        (0, "Make search forgive typing mistakes", InProgress, Medium, "me", &["epic"]),
        (1, "Collect searches that found nothing", Done, Low, TESTER, &["data"]),
        (1, "Match words within one typing mistake", InProgress, High, CODER, &["backend"]),
        (1, "Ignore accents in product names", Open, Medium, "", &["backend", "bug"]),
        (1, "Suggest words while typing", Backlog, Low, "", &["frontend"]),
        (0, "Move to the new database version", Open, Medium, "me", &["epic"]),
        (1, "Rehearse the upgrade on a copy", Failed, High, TESTER, &["database"]),
        (1, "Drop the unused order indexes", Cancelled, None, "", &["database"]),
        (1, "Write the rollback steps", Open, High, "me", &["docs"]),
        (1, "Searching for \"creme\" misses \"crème\"", Open, Low, "", &["bug"]),
    ]
};

/// By number: [`TICKETS`] from 1, and then those that the weeks add.
const RELATIONS: [(i64, RelationKind, i64); 13] = [
    (3, RelationKind::BlockedBy, 2),
    (5, RelationKind::BlockedBy, 4),
    (7, RelationKind::BlockedBy, 17),
    (7, RelationKind::BlockedBy, 20),
    (8, RelationKind::BlockedBy, 6),
    (24, RelationKind::BlockedBy, 8),
    (11, RelationKind::BlockedBy, 10),
    (13, RelationKind::BlockedBy, 11),
    (8, RelationKind::BlockedBy, 3),
    (8, RelationKind::BlockedBy, 7),
    (6, RelationKind::BlockedBy, 5),
    (18, RelationKind::DuplicateOf, 12),
    (17, RelationKind::RelatedTo, 15),
];

/// By number: the estimate, and how many days from today it starts and is due. DEMO-7 starts before its blocker is due.
const PLANS: [(usize, Option<u32>, Option<[i64; 2]>); 14] = [
    (1, None, Some([-10, 20])),
    (2, Some(3), None),
    (3, Some(8), Some([-8, 9])),
    (4, Some(5), None),
    (5, Some(3), Some([-4, 3])),
    (6, Some(5), Some([4, 9])),
    (7, Some(3), Some([6, 12])),
    (8, Some(5), Some([13, 17])),
    (9, None, Some([-12, 40])),
    (11, Some(8), Some([-6, 6])),
    (12, Some(2), Some([5, 12])),
    (13, Some(5), Some([14, 28])),
    (14, None, Some([2, 60])),
    (17, Some(2), Some([2, 8])),
];

const COMMENTS: [(i64, &str, &str); 3] = [
    (5, CODER, "Retrying once, after two seconds, under the **same idempotency key**. Ready for review."),
    (5, "me", "Does a hard decline skip the retry? A stolen card should never be tried twice."),
    (8, TESTER, "The basket and address steps pass. The rest waits for DEMO-3 and DEMO-7."),
];

impl Baton {
    /// Sets up an empty server with the demo workspace. Nobody knows the account's password.
    pub async fn demo(&self) -> Result<(Account, Workspace)> {
        let now = self.now();
        let clock = Clock::fixed(now - SignedDuration::from_hours(24 * DAYS));
        let past = Self::on(self.pools().clone(), clock.clone());
        let account =
            NewAccount { email: "demo@example.com".into(), name: "Demo User".into(), password: random_secret() };
        let workspace = NewWorkspace { name: "Demo shop".into(), slug: "demo".into() };
        let (account, workspace) = past.set_up(SetUp { account, workspace }).await?;
        let me = past.actor_for_user(account.id, &workspace.slug, Via::Page).await?;
        let mut cast = Vec::new();
        for name in [CODER, TESTER] {
            let token = past.execute(&me, CreateAgent::named(name)).await?.token;
            cast.push(past.actor_for_token(&token.map(|secret| secret.0).unwrap_or_default(), Via::Rest).await?);
        }
        let player = |name: &str| cast.iter().find(|actor| actor.name() == name).unwrap_or(&me);
        let key = |number| TicketRef::from(workspace.ticket_key(number));
        let in_days = |days| add_days(TimeZone::UTC.to_datetime(now).date(), days);

        for (name, color, days, description) in PROJECTS {
            let project = CreateProject {
                description: Some(description.into()),
                color: Some(color),
                lead: Some("me".into()),
                target_date: Some(in_days(days)),
                ..CreateProject::named(name)
            };
            past.execute(&me, project).await?;
        }

        let (mut lineage, mut roots, mut moves) = (Vec::new(), 0, Vec::new());
        for &(depth, title, status, priority, assignee, labels) in TICKETS {
            lineage.truncate(depth);
            roots += usize::from(depth == 0);
            let plan = PLANS.iter().find(|plan| plan.0 == moves.len() + 1);
            let [start_date, due_date] =
                plan.and_then(|plan| plan.2).map_or([None; 2], |days| days.map(in_days).map(Some));
            let ticket = CreateTicket {
                description: Some(description(title)),
                status: (status == Status::Backlog).then_some(status),
                priority: Some(priority),
                estimate: plan.and_then(|plan| plan.1),
                start_date,
                due_date,
                labels: Some(labels.iter().map(|&label| label.into()).collect()),
                assignee: (!assignee.is_empty()).then(|| assignee.into()),
                parent: lineage.last().cloned(),
                project: Some(PROJECTS[roots - 1].0.into()),
                ..CreateTicket::titled(title)
            };
            let ticket = key(past.execute(&me, ticket).await?.number);
            moves.push((player(assignee), ticket.clone(), status));
            lineage.push(ticket);
        }
        past.play_weeks(&clock, [&me, player(CODER), player(TESTER)], &moves).await?;

        for (ticket, kind, target) in RELATIONS {
            self.execute(&me, AddRelation { ticket: key(ticket), kind, target: key(target) }).await?;
        }
        for (principal, role) in [("me", CollaboratorRole::Reviewer), (TESTER, CollaboratorRole::Collaborator)] {
            self.execute(&me, SetCollaborator { ticket: key(5), principal: principal.into(), role }).await?;
        }
        let url = "https://example.com/demo/shop/pull/42".into();
        self.execute(player(CODER), LinkPullRequest { ticket: key(5), url }).await?;
        for (ticket, author, content) in COMMENTS {
            self.execute(player(author), PostComment { ticket: key(ticket), content: content.into() }).await?;
        }
        // An agent that tries to reopen finished work is ignored, which the audit trail shows.
        self.execute(player(CODER), SetStatus { ticket: key(4), change: StatusChange::to(Status::Open) }).await?;
        self.play_handoff([&me, player(CODER), player(TESTER)], key(12)).await?;
        self.set_up_automation([&me, player(CODER), player(TESTER)]).await?;
        self.add_template(&me).await?;
        Ok((account, workspace))
    }

    /// Moves an open ticket to `status` along the graph.
    pub(super) async fn play_to(&self, actor: &Actor, ticket: &TicketRef, status: Status) -> Result<()> {
        let start = matches!(status, Status::InReview | Status::Done | Status::Failed).then_some(Status::InProgress);
        for status in start.into_iter().chain([status]) {
            let reason =
                (status == Status::Failed).then(|| "The copy ran out of disk while rebuilding an index.".into());
            let change = StatusChange { reason, ..StatusChange::to(status) };
            self.execute(actor, SetStatus { ticket: ticket.clone(), change }).await?;
        }
        Ok(())
    }
}

pub(super) fn description(title: &str) -> String {
    format!(
        "*Demo data: change anything you like. It is thrown away when the server stops.*\n\n\
         ## Goal\n\n{title}, without making the shop slower for anyone.\n\n\
         ## Done when\n\n- It works behind the `demo_shop` flag\n- A test covers it\n- The runbook says how to turn it off"
    )
}
