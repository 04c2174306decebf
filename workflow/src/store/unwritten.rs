//! Writes that wait until something needs them.
//!
//! Most of what a command writes is new rows that it never reads again. Those of a whole batch of commands go to the
//! database together: in one statement to PostgreSQL, and in one for each table to SQLite. A savepoint waits as well,
//! so a command that only adds such rows takes no statement of its own.

use std::borrow::Cow;

use super::{Dialect, Sql, Value};

/// Past this many rows they are written with the next statement, whatever that is.
const MOST_ROWS: usize = 2048;

/// A statement that takes any number of rows. Its one `?` stands for them: the table `given`, of `column1` and so on.
#[derive(Clone, PartialEq)]
pub(crate) struct Bulk {
    /// The one that it writes.
    pub table: &'static str,
    pub text: Cow<'static, str>,
}

type Rows = Vec<Vec<Value>>;

enum Item {
    Savepoint,
    Rows(Bulk, Rows),
}

#[derive(Default)]
pub(super) struct Unwritten {
    items: Vec<Item>,
}

impl Bulk {
    pub const fn new(table: &'static str, text: &'static str) -> Self {
        Self { table, text: Cow::Borrowed(text) }
    }

    pub(super) fn statements(&self, rows: Rows, dialect: Dialect) -> Vec<Sql> {
        let with = |given: Sql| {
            let mut statement = Sql::default();
            statement.fill(&self.text, &[&given]);
            statement
        };
        let Some(width) = rows.first().map(Vec::len) else { return Vec::new() };
        if dialect == Dialect::Sqlite {
            let rows: Vec<_> = rows.iter().map(|row| sql!("?", row.as_slice())).collect();
            return Sql::batches(&rows).into_iter().map(|batch| with(sql!("(VALUES ?) AS given", batch))).collect();
        }
        // An array for each column, so that the statement is the same however many the rows.
        let mut columns = vec![Vec::new(); width];
        for row in rows {
            columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        }
        let names = Sql::join((1..=width).map(|place| sql!("column{place}")), ", ");
        vec![with(sql!("unnest(?) AS given (?)", Sql::join(columns.into_iter().map(Value::Array), ", "), names))]
    }
}

impl Unwritten {
    /// Rows join their like since the last savepoint, so the items stay few: every statement looks through them.
    pub fn add(&mut self, bulk: Bulk, rows: Rows) {
        for item in self.items.iter_mut().rev() {
            match item {
                Item::Rows(other, earlier) if *other == bulk => return earlier.extend(rows),
                Item::Rows(..) => {}
                Item::Savepoint => break,
            }
        }
        self.items.extend((!rows.is_empty()).then_some(Item::Rows(bulk, rows)));
    }

    pub fn begin_part(&mut self) {
        self.items.push(Item::Savepoint);
    }

    /// Gives the statements that end the innermost part: none, if the database has not heard of it.
    pub fn end_part(&mut self, keep: bool) -> Vec<Sql> {
        let release = sql!("RELEASE SAVEPOINT part");
        match (self.last(|item| matches!(item, Item::Savepoint)), keep) {
            (Some(start), true) => {
                for item in self.items.split_off(start) {
                    if let Item::Rows(bulk, rows) = item {
                        self.add(bulk, rows);
                    }
                }
            }
            (Some(start), false) => self.items.truncate(start),
            (None, true) => return vec![release],
            (None, false) => {
                self.items.clear();
                return vec![sql!("ROLLBACK TO SAVEPOINT part"), release];
            }
        }
        Vec::new()
    }

    /// Takes out what must be written before this statement runs.
    pub fn due_before(&mut self, statement: &Sql, dialect: Dialect) -> Vec<Sql> {
        let is_write = !statement.is_read();
        let mut waiting = 0;
        let is_needed = self.items.iter().any(|item| {
            let Item::Rows(Bulk { table, .. }, rows) = item else { return false };
            waiting += rows.len();
            // Other tables refer to tickets.
            statement.text.contains(table) || is_write && *table == "tickets" || waiting > MOST_ROWS
        });
        let last = self.last(|item| if matches!(item, Item::Savepoint) { is_write } else { is_needed });
        self.take(last.map_or(0, |last| last + 1), dialect, None)
    }

    /// Takes out everything. `then` is a query that PostgreSQL is to run with it, and that reads none of it.
    pub fn all(&mut self, dialect: Dialect, then: Option<Sql>) -> Vec<Sql> {
        self.take(self.items.len(), dialect, then)
    }

    fn last(&self, is_it: impl Fn(&Item) -> bool) -> Option<usize> {
        self.items.iter().rposition(is_it)
    }

    fn take(&mut self, count: usize, dialect: Dialect, then: Option<Sql>) -> Vec<Sql> {
        let (mut statements, mut writes) = (Vec::new(), Vec::new());
        for item in self.items.drain(..count) {
            match item {
                Item::Savepoint => {
                    statements.extend(together(std::mem::take(&mut writes), dialect, None));
                    statements.push(sql!("SAVEPOINT part"));
                }
                Item::Rows(bulk, rows) => writes.push((bulk, rows)),
            }
        }
        statements.extend(together(writes, dialect, then));
        statements
    }
}

fn together(mut writes: Vec<(Bulk, Rows)>, dialect: Dialect, then: Option<Sql>) -> Vec<Sql> {
    // In one order, so that there are few statements to prepare.
    writes.sort_by_key(|(bulk, _)| bulk.table);
    let mut statements: Vec<_> = writes.into_iter().flat_map(|(bulk, rows)| bulk.statements(rows, dialect)).collect();
    if dialect == Dialect::Sqlite {
        return statements;
    }
    let Some(last) = then.or_else(|| statements.pop()) else { return statements };
    if statements.is_empty() {
        return vec![last];
    }
    let named = statements.iter().enumerate().map(|(place, write)| sql!("write{place} AS (?)", write));
    vec![sql!("WITH ? ?", Sql::join(named, ", "), last)]
}
