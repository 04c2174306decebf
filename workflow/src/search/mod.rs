//! The search index: FTS5 on SQLite and a GIN index on PostgreSQL, over the same opaque tokens.

mod index;
mod similar;

use std::fmt::Write;

use baton_domain::{
    Refusal,
    page::{Page, Paging, Pair},
    search::{Pattern, Query, Token},
    tickets::TicketRow,
};

pub(crate) use self::index::{Indexed, Unstored, rebuild};
use crate::{
    Result,
    command::Reader,
    store::{Dialect, Sql},
    tickets::{ROW, ROW_JOINS},
};

// A row's id is the workspace's ordinal, the ticket's number, and the comment's position (0 for the ticket itself).
const ORDINAL_BITS: u32 = 17;
const NUMBER_BITS: u32 = 26;
const POSITION_BITS: u32 = 20;
const LAST_NUMBER: i64 = (1 << NUMBER_BITS) - 1;

fn row_id(ordinal: i64, number: i64, position: i64) -> i64 {
    (ordinal << NUMBER_BITS | number) << POSITION_BITS | position
}

pub(crate) fn check_capacity(ordinal: i64, number: i64, position: i64) -> Result<(), Refusal> {
    let parts = [
        (ordinal, ORDINAL_BITS, "workspaces on a server"),
        (number + 1, NUMBER_BITS, "tickets in a workspace"),
        (position, POSITION_BITS, "comments on a ticket"),
    ];
    match parts.into_iter().find(|(value, bits, _)| value >> bits != 0) {
        Some((_, bits, what)) => Err(Refusal::over_limit(format!("There can be fewer than {} {what}.", 1 << bits))),
        None => Ok(()),
    }
}

/// Results come in three tiers, each newest first. A cursor is a tier and a ticket's number.
const BY_KEY: i64 = 0;
const IN_TITLE: i64 = 1;
const ELSEWHERE: i64 = 2;

impl Reader {
    /// The tickets that hold `text`. It reads no more of the index than the page takes.
    pub async fn search(&mut self, text: &str, paging: &Paging) -> Result<Page<TicketRow>> {
        let (query, size) = (Query::parse(text)?, paging.size()?);
        let Pair(first_tier, last_seen) = paging.position()?.unwrap_or(Pair(BY_KEY, LAST_NUMBER));
        let bound = |tier| if tier == first_tier { last_seen.clamp(0, LAST_NUMBER) } else { LAST_NUMBER };

        let reader = &mut *self;
        let (keyed, ordinal) = at_once!(reader: reader.by_key(text.trim()).await, reader.workspace_ordinal().await)?;
        let unseen = keyed.iter().filter(|row| first_tier == BY_KEY && row.number < bound(BY_KEY));
        let mut found: Vec<_> = unseen.map(|row| (BY_KEY, row.clone())).collect();

        for (tier, pattern) in [(IN_TITLE, query.in_title()), (ELSEWHERE, query.anywhere())] {
            let mut below = (tier >= first_tier && !query.is_wordless()).then(|| bound(tier));
            while let Some(number) = below.filter(|_| found.len() <= size) {
                let range = row_id(ordinal, 0, 0)..row_id(ordinal, number, 0);
                let mut rows = self.candidates(&pattern, range, size + 1).await?;
                below = rows.get(size).map(|last| last.number);
                rows.dedup_by_key(|row| row.id);
                rows.retain(|row| query.matches_title(&row.title) == (tier == IN_TITLE));
                rows.retain(|row| keyed.iter().all(|other| other.id != row.id));
                found.extend(rows.into_iter().map(|row| (tier, row)));
            }
        }
        Ok(Page::cut(found, size, |(tier, row)| Pair(*tier, row.number)).map(|(_, row)| row))
    }

    /// The numbers of all tickets that hold `text`, hidden ones too: in the three tiers if `ranked`. They may repeat.
    pub async fn matches(&mut self, text: &str, ranked: bool) -> Result<Vec<Vec<i64>>> {
        let (query, reader) = (Query::parse(text)?, self);
        let (keyed, ordinal) = at_once!(reader: reader.by_key(text.trim()).await, reader.workspace_ordinal().await)?;
        let mut tiers = vec![keyed.iter().map(|row| row.number).collect()];
        for pattern in
            ranked.then(|| query.in_title()).into_iter().chain([query.anywhere()]).filter(|_| !query.is_wordless())
        {
            let numbers = sql!(
                "SELECT (search.rowid >> {POSITION_BITS}) & {LAST_NUMBER} AS number FROM search
                 WHERE ? AND search.rowid >= ? AND search.rowid < ?",
                matching(&pattern, reader.db.dialect()),
                row_id(ordinal, 0, 0),
                row_id(ordinal, LAST_NUMBER, 0)
            );
            tiers.push(reader.db.numbers(numbers).await?);
        }
        Ok(tiers)
    }

    async fn workspace_ordinal(&mut self) -> Result<i64> {
        self.db.one(sql!("SELECT ordinal FROM workspaces WHERE id = ?", self.workspace)).await
    }

    async fn by_key(&mut self, text: &str) -> Result<Vec<TicketRow>> {
        let spellings = [text.to_owned(), text.to_lowercase(), text.to_uppercase()];
        let digits = text.strip_prefix('#').unwrap_or(text);
        let number = digits.parse::<i64>().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()));
        // GitHub's keys end so. This reads the whole index of keys.
        let issue = number.filter(|_| digits != text).map_or(sql!(""), |_| {
            sql!(
                "UNION SELECT id FROM @tickets[by_external_key] WHERE external_key IS NOT NULL AND external_key LIKE ?",
                format!("%{text}")
            )
        });
        let query = sql!(
            "SELECT {ROW} FROM (
                 SELECT id FROM @tickets WHERE number = ?
                 UNION SELECT id FROM @tickets WHERE external_key IN ?
                 UNION SELECT ticket_id FROM @origins WHERE key IN ? AND source NOT LIKE 'baton:%' ?
             ) named CROSS JOIN @tickets t {ROW_JOINS} WHERE t.id = named.id AND t.deleted_at IS NULL ORDER BY t.number DESC",
            number.or(self.actor.workspace.ticket_number(text)),
            spellings.as_slice(),
            spellings.as_slice(),
            issue
        );
        self.all_shown(query).await
    }

    /// The ticket of each index row in `range` that matches, newest first. A ticket repeats if several of its rows do.
    async fn candidates(
        &mut self,
        pattern: &Pattern,
        range: std::ops::Range<i64>,
        limit: usize,
    ) -> Result<Vec<TicketRow>> {
        let query = sql!(
            "SELECT {ROW} FROM search CROSS JOIN @tickets[by_number] t {ROW_JOINS}
             WHERE ? AND search.rowid >= ? AND search.rowid < ?
               AND t.number = (search.rowid >> {POSITION_BITS}) & {LAST_NUMBER} AND t.deleted_at IS NULL
             ORDER BY search.rowid DESC LIMIT ?",
            matching(pattern, self.db.dialect()),
            range.start,
            range.end,
            limit
        );
        self.all_shown(query).await
    }
}

fn matching(pattern: &Pattern, dialect: Dialect) -> Sql {
    match dialect {
        Dialect::Sqlite => {
            let either = |ways: &Vec<Vec<Token>>| ways.iter().map(spaced).collect::<Vec<_>>().join(" OR ");
            let groups: Vec<_> = pattern.iter().map(|ways| format!("({})", either(ways))).collect();
            sql!("search MATCH ?", groups.join(" AND "))
        }
        Dialect::Postgres => {
            let all = |tokens: &Vec<Token>| sql!("search.tokens @> string_to_array(?, ' ')", spaced(tokens));
            Sql::join(pattern.iter().map(|ways| sql!("(?)", Sql::join(ways.iter().map(all), " OR "))), " AND ")
        }
    }
}

fn spaced<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> String {
    let mut text = String::new();
    for token in tokens {
        let _infallible = write!(text, "{}{token}", if text.is_empty() { "" } else { " " });
    }
    text
}
