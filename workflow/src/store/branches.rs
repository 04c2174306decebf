//! Reads that run side by side on one connection. The database is asked all that they wait for at once.

use std::fmt;
use std::pin::pin;

use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::row::Native;
use super::sources::Sources;
use super::{Connection, Dialect, Row, Sql};
use crate::{Error, Result};

const MOST_AT_ONCE: usize = 32;

pub(crate) struct Question(Sql, oneshot::Sender<Result<Vec<Native>>>);

/// Makes connections whose queries go to [`Connection::answer`].
#[derive(Clone)]
pub(crate) struct Fork {
    pub(super) questions: mpsc::UnboundedSender<Question>,
    pub(super) dialect: Dialect,
    pub(super) sources: Option<Sources>,
}

impl Fork {
    pub(super) async fn ask(&self, query: Sql) -> Result<Vec<Native>> {
        let (answer, answered) = oneshot::channel();
        self.questions.unbounded_send(Question(query, answer)).map_err(Error::fault)?;
        answered.await.map_err(Error::fault)?
    }
}

impl Connection {
    /// Runs `reads`, answering the questions of their fork.
    pub async fn answer<T>(
        &mut self,
        questions: mpsc::UnboundedReceiver<Question>,
        reads: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (mut reads, mut rounds) = (pin!(reads), questions.ready_chunks(MOST_AT_ONCE));
        loop {
            tokio::select! {
                // Each read has then gone as far as it can.
                biased;
                outcome = &mut reads => return outcome,
                Some(round) = rounds.next() => self.answer_round(round).await?,
            }
        }
    }

    async fn answer_round(&mut self, round: Vec<Question>) -> Result<()> {
        if self.dialect() == Dialect::Sqlite || round.len() == 1 {
            let (queries, answers): (Vec<_>, Vec<_>) =
                round.into_iter().map(|Question(query, answer)| (query, answer)).unzip();
            for (answer, rows) in answers.into_iter().zip(self.run_each(queries).await?) {
                let _read_may_be_gone = answer.send(Ok(rows));
            }
            return Ok(());
        }
        let column = |Question(query, _): &Question| sql!("ARRAY(SELECT row_to_json(it)::text FROM (?) it)", query);
        let all = sql!("SELECT ?", Sql::join(round.iter().map(column), ", "));
        let mut row = Row::new(self.run_expanded(all).await?.pop().ok_or(sqlx::Error::RowNotFound)?);
        for Question(_, answer) in round {
            let parse = |json: &String| serde_json::Deserializer::from_str(json).deserialize_map(Cells);
            let rows: Result<_, _> = row.texts()?.iter().map(|json| parse(json).map(Native::Json)).collect();
            let _read_may_be_gone = answer.send(rows.map_err(Error::fault));
        }
        Ok(())
    }
}

/// An object's values in their order. Its names may repeat, as those of a row's columns do.
struct Cells;

impl<'de> Visitor<'de> for Cells {
    type Value = Vec<Value>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a row")
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut row: Map) -> Result<Vec<Value>, Map::Error> {
        let mut cells = Vec::new();
        while let Some((IgnoredAny, cell)) = row.next_entry()? {
            cells.push(cell);
        }
        Ok(cells)
    }
}
