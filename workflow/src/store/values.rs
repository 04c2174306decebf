//! How each of Baton's types is kept in a column.

use baton_domain::{
    assignments, audit, channels, collaborators, delegation, following, ids, inbox, links, mail, members, pipelines,
    plans, projects, sync, tickets,
};
use jiff::{Timestamp, civil::Date};
use serde::{Serialize, de::DeserializeOwned};
use uuid::Uuid;

use super::{Arg, Load, Row, Sql, sql::Value};
use crate::{Error, Result};

/// A value that fills one column, which may also be null.
pub(crate) trait Nullable: Arg {
    const NULL: Value;
}

impl<T: Nullable + ?Sized> Nullable for &T {
    const NULL: Value = T::NULL;
}

impl<T: Nullable> Arg for Option<T> {
    fn write(&self, sql: &mut Sql) {
        match self {
            Some(value) => value.write(sql),
            None => sql.bind(T::NULL),
        }
    }
}

/// Keeps types as one of [`Value`]'s variants, given the conversion there and the conversion back.
macro_rules! stored_as {
    ($variant:ident($raw:ty), $there:expr, $back:expr, $($type:ty),+ $(,)?) => {$(
        impl Arg for $type {
            fn write(&self, sql: &mut Sql) {
                let there: fn(&Self) -> $raw = $there;
                sql.bind(Value::$variant(Some(there(self))));
            }
        }

        impl Nullable for $type {
            const NULL: Value = Value::$variant(None);
        }

        impl Load for $type {
            fn load(row: &mut Row) -> Result<Self> {
                let back: fn($raw) -> Result<Self> = $back;
                back(row.column()?)
            }
        }
    )+};
}

stored_as!(Int(i64), |&number| number, Ok, i64);
stored_as!(Int(i64), |&flag| flag.into(), |number| Ok(number != 0), bool);
stored_as!(Int(i64), |at| at.as_microsecond(), |at| Timestamp::from_microsecond(at).map_err(Error::fault), Timestamp);
stored_as!(Int(i64), |&count| count.into(), |count| count.try_into().map_err(Error::fault), u32);
stored_as!(Text(String), String::clone, Ok, String);
stored_as!(Id(Uuid), |&uuid| uuid, Ok, Uuid);
stored_as!(
    Text(String),
    ToString::to_string,
    |text| text.parse().map_err(Error::fault),
    Date,
    assignments::AssignmentStatus,
    assignments::TimerKind,
    audit::EventKind,
    channels::MessageKind,
    delegation::ApprovalStatus,
    delegation::Autonomy,
    following::Interest,
    inbox::InboxKind,
    mail::MailChoice,
    mail::MailKind,
    plans::PlanStatus,
    collaborators::CollaboratorRole,
    links::LinkType,
    members::PrincipalKind,
    members::Role,
    pipelines::RunStatus,
    projects::Color,
    projects::ProjectStatus,
    sync::Provider,
    tickets::OriginKind,
    tickets::Priority,
    tickets::Rank,
    tickets::Status,
);
stored_as!(
    Id(Uuid),
    |&id| id.into(),
    |uuid| Ok(uuid.into()),
    ids::ApprovalId,
    ids::ArtifactId,
    ids::AssignmentId,
    ids::ChainId,
    ids::ConnectionId,
    ids::InboxItemId,
    ids::ChannelId,
    ids::InvitationId,
    ids::IterationId,
    ids::ProjectUpdateId,
    ids::TemplateId,
    ids::MailId,
    ids::MessageId,
    ids::PlanId,
    ids::PrincipalId,
    ids::ProjectId,
    ids::TicketId,
    ids::TokenId,
    ids::UserId,
    ids::DeliveryId,
    ids::PipelineId,
    ids::RunId,
    ids::TeamId,
    ids::WebhookId,
    ids::ViewId,
    ids::WorkspaceId,
);

impl Arg for str {
    fn write(&self, sql: &mut Sql) {
        sql.bind(Value::Text(Some(self.to_owned())));
    }
}

impl Nullable for str {
    const NULL: Value = Value::Text(None);
}

/// A count, such as a `LIMIT`.
impl Arg for usize {
    fn write(&self, sql: &mut Sql) {
        i64::try_from(*self).unwrap_or(i64::MAX).write(sql);
    }
}

/// Kept as JSON text, for values that no query looks into.
pub(crate) struct Json<T>(pub T);

impl<T: Serialize> Arg for Json<T> {
    fn write(&self, sql: &mut Sql) {
        // A value that cannot be written becomes a null, which the column refuses.
        sql.bind(Value::Text(serde_json::to_string(&self.0).ok()));
    }
}

impl<T: DeserializeOwned> Load for Json<T> {
    fn load(row: &mut Row) -> Result<Self> {
        serde_json::from_str(&row.take::<String>()?).map(Self).map_err(Error::fault)
    }
}

impl<T: DeserializeOwned> Load for Vec<T> {
    fn load(row: &mut Row) -> Result<Self> {
        row.take_json()
    }
}

impl<K: DeserializeOwned + Ord, V: DeserializeOwned> Load for std::collections::BTreeMap<K, V> {
    fn load(row: &mut Row) -> Result<Self> {
        row.take_json()
    }
}
