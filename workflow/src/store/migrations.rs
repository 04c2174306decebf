//! The embedded migrations.

use sqlx::SqlSafeStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use super::Dialect;
use crate::Error;

/// Each one's name, and its text for SQLite and for PostgreSQL, in order.
const MIGRATIONS: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/migrations.rs"));

pub(super) fn migrator(dialect: Dialect) -> Migrator {
    let migrations = (1..).zip(MIGRATIONS).map(|(version, &(name, sqlite, postgres))| {
        let text = if dialect == Dialect::Sqlite { sqlite } else { postgres };
        Migration::new(version, name.into(), MigrationType::Simple, text.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}

pub(super) fn explain(error: MigrateError) -> Error {
    match error {
        MigrateError::VersionMissing(version) => Error::fault(format!(
            "this database was last used by a newer release of Baton (it has migration {version}); upgrade to open it"
        )),
        other => Error::fault(other),
    }
}
