//! Time in which no server ran does not count against an agent. A clock that jumps ahead looks the same.
//!
//! While any assignment has a deadline, the nodes keep one row at the present time. Whichever finds it stale sets a
//! timer in each workspace that has such deadlines, and that timer moves them.

use baton_domain::assignments::TimerKind;
use baton_domain::audit::{Change, EventKind, Field};
use jiff::{SignedDuration, Timestamp};

use crate::audit::Entry;
use crate::command::Writer;
use crate::store::Sql;
use crate::{Baton, Result};

const BEAT: SignedDuration = SignedDuration::from_secs(1);
/// A shorter gap is no outage.
const SILENCE: SignedDuration = SignedDuration::from_secs(3);
/// A pulse that is further ahead is from before the clock was set back. One that is nearer is left to the node whose
/// clock is ahead, which would otherwise take each beat of this one for an outage.
const SET_BACK: SignedDuration = SignedDuration::from_mins(10);

fn deadlines() -> Sql {
    sql!(
        "workspaces w WHERE EXISTS (SELECT 1 FROM timers WHERE workspace_id = w.id AND kind = ?)",
        TimerKind::Assignment
    )
}

impl Baton {
    /// Notes that a server is running. Gives the time up to which timers may fire.
    pub async fn keep_pulse(&self) -> Result<Timestamp> {
        let query = sql!("SELECT (SELECT at FROM pulse), (SELECT COUNT(*) FROM ?)", deadlines());
        let (last, is_needed): (Option<Timestamp>, bool) = self.pools().read().await?.one(query).await?;
        let now = self.now();
        match (last, is_needed) {
            (None, true) => {
                let first = columns! { id: 1_i64, at: now }.insert_into("pulse");
                self.pools().write(sql!("? ON CONFLICT DO NOTHING", first)).await?;
            }
            (Some(_), false) => _ = self.pools().write(sql!("DELETE FROM pulse")).await?,
            (Some(last), true) if now >= last + BEAT || now < last - SET_BACK => return self.beat(last, now).await,
            _ => {}
        }
        Ok(now)
    }

    async fn beat(&self, last: Timestamp, now: Timestamp) -> Result<Timestamp> {
        let mut db = self.pools().begin().await?;
        let is_first = db.execute(sql!("UPDATE pulse SET at = ? WHERE at = ?", now, last)).await? == 1;
        if is_first && now > last + SILENCE {
            tracing::info!(since = %last, "no server ran, or the clock has jumped; agents get that time back");
            let set = sql!(
                "INSERT INTO timers (workspace_id, kind, subject_id, due_at) SELECT w.id, ?, w.id, ? FROM ?
                 ON CONFLICT DO NOTHING",
                TimerKind::Outage,
                last,
                deadlines()
            );
            db.execute(set).await?;
        }
        db.commit().await.map(|()| if is_first { now } else { last.min(now) })
    }
}

impl Writer {
    pub async fn make_up_for_outage(&mut self, since: Timestamp) -> Result<()> {
        let timed = sql!("id IN (SELECT subject_id FROM @timers WHERE kind = ?)", TimerKind::Assignment);
        for mut assignment in self.all_assignments_where(timed).await? {
            let before = assignment.deadline;
            if assignment.make_up_for(since, self.now) {
                self.store_assignment(&assignment).await?;
                let extended = Entry::on_assignment(EventKind::AssignmentExtended, &assignment)
                    .changes([Change::new(Field::Deadline, before, assignment.deadline)])
                    .note(Some("The server was down, or its clock jumped.".into()));
                self.record(extended).await?;
            }
        }
        Ok(())
    }
}
