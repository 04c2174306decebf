//! Reads the runs that ended in a period, each with its ticket and whoever accepted its result.

use baton_domain::assignments::Assignment;
use baton_domain::audit::EventKind;
use baton_domain::members::{Actor, PrincipalKind};
use baton_domain::pictures::{RunContext, RunLine, RunReport, RunsFilter};
use baton_domain::schedule::instants;
use baton_domain::tickets::TicketFilter;

use crate::command::Reader;
use crate::store::{Json, Sql};
use crate::{Baton, Result};

/// A record holds its whole task and result, so only so many are in memory at a time.
const BATCH: usize = 500;

load_fields!(RunContext { agent, ticket, title, project, pull_requests, accepted_by });

impl Baton {
    pub async fn run_report(&self, actor: &Actor, filter: &RunsFilter) -> Result<RunReport> {
        let mut reader = self.reader(actor).await?;
        reader.refuse_guests("report of runs")?;
        let zone = reader.time_zone(None).await?;
        let dates = filter.dates(zone.to_datetime(reader.now).date())?;
        let [since, until] = instants(Some(*dates.start()), Some(*dates.end()), &zone)?;
        let mut conditions = reader.runs_like(filter).await?;
        conditions.and(sql!("a.finished_at IS NOT NULL AND a.finished_at >= ?", since));

        let (mut lines, mut before) = (Vec::new(), (until, 0));
        loop {
            let batch = reader.db.all::<(i64, Json<Assignment>, RunContext)>(runs_before(before, &conditions)).await?;
            let is_last = batch.len() < BATCH;
            for (seq, Json(run), context) in batch {
                lines.push(RunLine::of(&run, context));
                before = (run.finished_at, seq);
            }
            if lines.len() > RunReport::MOST_RUNS {
                return Err(RunReport::too_many().into());
            }
            if is_last {
                return Ok(RunReport::of(dates, zone.iana_name().unwrap_or("UTC").to_owned(), lines));
            }
        }
    }
}

impl Reader {
    async fn runs_like(&mut self, filter: &RunsFilter) -> Result<Sql> {
        let mut conditions = match &filter.project {
            Some(none) if none.as_str() == TicketFilter::NONE => sql!("t.project_id IS NULL"),
            Some(project) => {
                let id = self.project_tag(project).await?.id;
                sql!("t.project_id = ?", id)
            }
            None => sql!("TRUE"),
        };
        if let Some(agent) = &filter.agent {
            let id = self.principal_past_or_present(agent).await?;
            conditions.and(sql!("a.agent_id = ?", id));
        }
        Ok(conditions)
    }
}

/// The first verdict on a run's ticket after the run says whether it was accepted. Dispatching the ticket again is a
/// verdict too, and other work in its channel is not.
fn runs_before((end, seq): (Option<jiff::Timestamp>, i64), conditions: &Sql) -> Sql {
    use EventKind::*;
    let accepting = [TicketCompleted, ReceiptVerified];
    let verdicts = [TicketCompleted, ReceiptVerified, ReceiptRejected, ChangesRequested, AssignmentCreated];
    sql!(
        "SELECT a.seq, a.record, agent.name, t.key, t.title, project.name, t.linked_prs,
             (SELECT name FROM @all_principals WHERE id <> a.agent_id AND id = (
                 SELECT CASE WHEN e.kind IN ? THEN e.actor_id END FROM @events[by_ticket] e
                 WHERE e.ticket_id = a.ticket_id AND e.seq > a.seq AND e.at >= a.finished_at AND e.kind || '' IN ?
                   AND (e.kind <> ? OR (SELECT ticket_id FROM @all_assignments WHERE id = e.assignment_id) IS NOT NULL)
                 ORDER BY e.seq LIMIT 1))
         FROM @assignments[by_end] a JOIN @all_principals agent ON agent.id = a.agent_id AND agent.kind = ?
         LEFT JOIN @tickets t ON t.id = a.channel_id LEFT JOIN @all_projects project ON project.id = t.project_id
         WHERE (a.finished_at, a.seq) < (?, ?) AND ? ORDER BY a.finished_at DESC, a.seq DESC LIMIT {BATCH}",
        accepting.as_slice(),
        verdicts.as_slice(),
        AssignmentCreated,
        PrincipalKind::Agent,
        end,
        seq,
        conditions
    )
}
