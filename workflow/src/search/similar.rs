//! Finds the tickets whose titles resemble one that is being written.

use baton_domain::{members::Actor, search::Topic, tickets::TicketTag};

use super::{LAST_NUMBER, POSITION_BITS, matching, row_id};
use crate::{Baton, Result, store::Sql, tickets::TAG};

const MOST_SIMILAR: usize = 5;
/// How many of each pattern's matches are counted, from the newest. It bounds the cost of a common word.
const MATCHES: usize = 200;
/// How many of the tickets that match the most words have their titles compared.
const CANDIDATES: usize = 100;

impl Baton {
    /// Best first, and the newest among equals.
    pub async fn similar_tickets(&self, actor: &Actor, title: &str) -> Result<Vec<TicketTag>> {
        let topic = Topic::of(title)?;
        let patterns = topic.patterns();
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        let mut reader = self.reader(actor).await?;
        let ordinal = reader.workspace_ordinal().await?;
        let dialect = reader.db.dialect();
        let matches = patterns.iter().map(|(words, pattern)| {
            sql!(
                "SELECT place, {words} AS words FROM (
                     SELECT search.rowid AS place FROM search WHERE ? AND search.rowid >= ? AND search.rowid < ?
                     ORDER BY search.rowid DESC LIMIT {MATCHES}
                 ) newest",
                matching(pattern, dialect),
                row_id(ordinal, 0, 0),
                row_id(ordinal, LAST_NUMBER, 0)
            )
        });
        let query = sql!(
            "SELECT {TAG} FROM (
                 SELECT place FROM (?) matches GROUP BY place ORDER BY SUM(words) DESC, place DESC LIMIT {CANDIDATES}
             ) best CROSS JOIN @tickets t
             WHERE t.number = (best.place >> {POSITION_BITS}) & {LAST_NUMBER}
               AND t.deleted_at IS NULL
             ORDER BY best.place DESC",
            Sql::join(matches, " UNION ALL ")
        );
        let candidates: Vec<TicketTag> = reader.db.all(query).await?;
        let mut ranked: Vec<_> = candidates.into_iter().filter_map(|it| Some((topic.rank(&it.title)?, it))).collect();
        ranked.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(ranked.into_iter().take(MOST_SIMILAR).map(|(_, ticket)| ticket).collect())
    }
}
