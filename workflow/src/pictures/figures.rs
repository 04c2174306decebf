//! Reads the assignments that agents have ended.

use baton_domain::{
    members::Actor,
    page::{Page, Paging},
    pictures::{AgentFigures, MOST_RUNS, Period},
};

use crate::{Baton, Error, Result};

impl Baton {
    /// By the agent's name.
    pub async fn agent_figures(&self, actor: &Actor, period: Period, paging: &Paging) -> Result<Page<AgentFigures>> {
        let agents = paging.slice(self.agents(actor).await?, |agent| agent.id)?;
        let mut reader = self.reader(actor).await?;
        let zone = reader.time_zone(None).await?;
        let dates = period.dates(zone.to_datetime(reader.now).date())?;
        let since = zone.to_timestamp((*dates.start()).into()).map_err(Error::fault)?;

        let mut items = Vec::new();
        for agent in agents.items {
            let query = sql!(
                "SELECT record FROM @assignments WHERE agent_id = ? AND finished_at >= ?
                 ORDER BY finished_at DESC LIMIT ?",
                agent.id,
                since,
                MOST_RUNS + 1
            );
            items.push(AgentFigures::of(agent.principal(), &reader.db.records(query).await?, &dates, &zone));
        }
        Ok(Page { items, next_cursor: agents.next_cursor })
    }
}
