//! The filtered trail as a stream, for exports of any size.

use baton_domain::audit::{AuditFilter, Record};
use baton_domain::members::Actor;
use baton_domain::scope::Scope;
use baton_domain::{Code, Refusal};
use futures::stream;
use futures::stream::{BoxStream, StreamExt};

use crate::command::Reader;
use crate::{Baton, Error, Result};

/// Few enough that a batch of the longest descriptions is still some tens of megabytes.
const BATCH: usize = 100;

impl Reader {
    /// A record cannot be altered and still verify, so one that tells of something hidden is left out.
    async fn those_seen_whole(&mut self, records: Vec<Record>) -> Result<Vec<Record>> {
        if **self.scope() == Scope::Everything {
            return Ok(records);
        }
        let events = records.iter().map(Record::to_event).collect::<Result<Vec<_>, _>>().map_err(Error::fault)?;
        let shown = self.shown(events.clone()).await?;
        Ok(records
            .into_iter()
            .zip(events.iter().zip(&shown))
            .filter(|(_, (event, shown))| event == shown)
            .map(|(record, _)| record)
            .collect())
    }
}

impl Baton {
    /// The matching records up to the present head, in batches. A reader that is slow holds no connection.
    pub async fn export_trail(
        &self,
        actor: &Actor,
        filter: &AuditFilter,
    ) -> Result<BoxStream<'static, Result<Vec<Record>>>> {
        let head = self.chain_head(actor).await?.seq;
        let mut matches = self.reader(actor).await?.matches_of(filter).await?;
        matches.conditions.and(sql!("e.seq <= ?", head));

        let (baton, actor) = (self.clone(), actor.clone());
        let batch_after = move |last: Option<i64>| {
            let (baton, actor, query) = (baton.clone(), actor.clone(), matches.stretch(last, BATCH));
            async move {
                let mut reader = baton.reader(&actor).await?;
                let records: Vec<Record> = reader.db.all(query).await?;
                // What was sent would hold the text, and with the rest it would not verify.
                if reader.was_redacted_after(head).await? {
                    return Err(Refusal::new(Code::Unavailable, "Text was redacted meanwhile. Export again.").into());
                }
                let last = records.last().map(|record| record.seq);
                let records = reader.those_seen_whole(records).await?;
                Ok(last.map(|last| (records, Some(last))))
            }
        };
        Ok(stream::try_unfold(None, batch_after).boxed())
    }
}
