//! SQL text with its bound values, built from pieces.

use uuid::Uuid;

use super::Bulk;

/// Makes a [`Sql`]. Each `?` takes the next argument: a value, a slice of values, or another piece of SQL.
/// `{NAME}` splices in a constant, and is never for anything that a caller sent.
macro_rules! sql {
    ($text:literal $(, $arg:expr)* $(,)?) => {{
        let mut sql = $crate::store::Sql::default();
        sql.fill(&std::fmt::format(format_args!($text)), &[$(&$arg),*]);
        sql
    }};
}

/// Makes [`Columns`] from `name: value` pairs.
macro_rules! columns {
    ($($name:ident: $value:expr),+ $(,)?) => {
        $crate::store::Columns(vec![$((stringify!($name), sql!("?", $value))),+])
    };
}

/// Makes one row for a [`Bulk`].
macro_rules! row {
    ($($value:expr),+ $(,)?) => {
        $crate::store::Sql::values_of(&[$(&$value),+])
    };
}

/// A column has one of the first three types, on which both databases agree. A null keeps its type, because PostgreSQL needs it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Int(Option<i64>),
    Text(Option<String>),
    Id(Option<Uuid>),
    Bytes(Vec<u8>),
    /// Of values of one type, for PostgreSQL.
    Array(Vec<Value>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sql {
    pub(super) text: String,
    pub(super) values: Vec<Value>,
}

/// Something that can stand for a `?`.
pub(crate) trait Arg {
    fn write(&self, sql: &mut Sql);
}

impl Sql {
    /// How many go into one [`Self::table`] or list, well within what either database binds.
    pub const MOST_VALUES: usize = 1024;

    pub fn fill(&mut self, text: &str, args: &[&dyn Arg]) {
        debug_assert_eq!(text.matches('?').count(), args.len(), "one argument for each `?` in: {text}");
        self.text.reserve(text.len());
        let mut args = args.iter();
        for piece in text.split('?') {
            self.text.push_str(piece);
            if let Some(arg) = args.next() {
                arg.write(self);
            }
        }
    }

    pub fn values_of(args: &[&dyn Arg]) -> Vec<Value> {
        Self::join(args, "").values
    }

    pub(super) fn is_read(&self) -> bool {
        self.text.starts_with("SELECT") || self.text.starts_with("WITH")
    }

    pub(super) fn bind(&mut self, value: Value) {
        self.text.push('?');
        self.values.push(value);
    }

    /// Adds a condition to a `WHERE` clause.
    pub fn and(&mut self, condition: Self) {
        self.fill(" AND (?)", &[&condition]);
    }

    pub fn join<T: Arg>(pieces: impl IntoIterator<Item = T>, separator: &'static str) -> Self {
        let mut joined = Self::default();
        for (index, piece) in pieces.into_iter().enumerate() {
            joined.text.push_str(if index == 0 { "" } else { separator });
            piece.write(&mut joined);
        }
        joined
    }

    /// Rows for `VALUES`, in few statements of few sizes, so that they all stay prepared.
    pub fn batches(mut rows: &[Self]) -> Vec<Self> {
        let mut batches = Vec::new();
        while !rows.is_empty() {
            let size = if rows.len() < 8 { rows.len() } else { 1 << rows.len().min(64).ilog2() };
            let batch;
            (batch, rows) = rows.split_at(size);
            batches.push(Self::join(batch, ", "));
        }
        batches
    }

    /// A table of one or more values, in `column1`. Unlike a long `IN` list, it never makes SQLite prefer a scan.
    pub fn table<T: Arg>(values: impl IntoIterator<Item = T>) -> Self {
        sql!("(VALUES ?)", Self::join(values.into_iter().map(|value| sql!("(?)", value)), ", "))
    }
}

impl Arg for Value {
    fn write(&self, sql: &mut Sql) {
        sql.bind(self.clone());
    }
}

impl Arg for Sql {
    fn write(&self, sql: &mut Sql) {
        sql.text.push_str(&self.text);
        sql.values.extend_from_slice(&self.values);
    }
}

impl<T: Arg + ?Sized> Arg for &T {
    fn write(&self, sql: &mut Sql) {
        T::write(self, sql);
    }
}

/// A list for `IN`. An empty one matches nothing.
impl<T: Arg> Arg for [T] {
    fn write(&self, sql: &mut Sql) {
        match self {
            [] => sql.fill("(NULL)", &[]),
            items => sql.fill("(?)", &[&Sql::join(items, ", ")]),
        }
    }
}

/// A row's columns with their values, so that each name stands beside its value.
pub(crate) struct Columns(pub Vec<(&'static str, Sql)>);

impl Columns {
    #[must_use]
    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn insert_into(&self, table: &'static str) -> Sql {
        let names = self.names();
        sql!("INSERT INTO {table} ({names}) VALUES ?", self.values())
    }

    pub(super) fn bulk_insert(&self, table: &'static str, conflict: &str) -> Bulk {
        // Without a `WHERE`, SQLite would take `ON CONFLICT` for a part of a join.
        Bulk {
            table,
            text: format!("INSERT INTO {table} ({}) SELECT * FROM ? WHERE TRUE {conflict}", self.names()).into(),
        }
    }

    /// Each must be a plain value.
    pub(super) fn into_values(self) -> Vec<Value> {
        debug_assert!(self.0.iter().all(|(_, value)| value.text == "?"));
        self.0.into_iter().flat_map(|(_, value)| value.values).collect()
    }

    fn values(&self) -> Sql {
        sql!("(?)", Sql::join(self.0.iter().map(|(_, value)| value), ", "))
    }

    /// Inserts the row that these columns are the key of, or sets the `rest` of it.
    pub fn upsert_into(self, table: &'static str, rest: Self) -> Sql {
        let key = self.names();
        let updates = Sql::join(rest.0.iter().map(|(name, _)| sql!("{name} = excluded.{name}")), ", ");
        sql!("? ON CONFLICT ({key}) DO UPDATE SET ?", self.and(rest).insert_into(table), updates)
    }

    /// The condition that a row has all of these values.
    pub fn conditions(&self) -> Sql {
        Sql::join(self.equations(), " AND ")
    }

    fn names(&self) -> String {
        self.0.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
    }

    fn equations(&self) -> impl Iterator<Item = Sql> {
        self.0.iter().map(|(name, value)| sql!("{name} = ?", value))
    }

    /// The `SET` list of an update.
    pub fn assignments(&self) -> Sql {
        Sql::join(self.equations(), ", ")
    }

    /// Leaves out the columns that `before` has with the same value, so that an update spares their indexes.
    #[must_use]
    pub fn changed_from(mut self, before: &Self) -> Self {
        self.0.retain(|column| !before.0.contains(column));
        self
    }
}
