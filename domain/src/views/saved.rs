//! Saved views, and who may see and change them.

use serde::{Deserialize, Serialize};

use crate::{
    Code, Refusal,
    audit::{Change, EventKind, Field},
    ids::{PrincipalId, ViewId},
    limits,
    members::{Actor, Role},
    search::fold,
};
use crate::{ids::ProjectId, members::Access};

/// Of one person's own views, and of a workspace's shared ones.
pub const MOST_VIEWS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SavedView {
    pub id: ViewId,
    #[serde(default = "crate::versions::first")]
    pub version: i64,
    /// Who saved it.
    pub owner_id: PrincipalId,
    pub name: String,
    /// Whether the whole workspace sees it, or only its owner.
    pub shared: bool,
    /// The parameters of `GET /tickets`, with `layout` and `group`.
    pub query: String,
}

impl SavedView {
    /// Assumes that the view is one that they can see.
    pub fn is_editable_by(&self, person: Option<PrincipalId>, role: Role) -> bool {
        let owns = person == Some(self.owner_id);
        if self.shared { role.allows(Access::Admin) || (owns && role.allows(Access::Contributor)) } else { owns }
    }

    /// The projects that its filters name.
    pub fn projects(&self) -> Vec<ProjectId> {
        let filter = self.query.parse::<super::ViewSettings>().unwrap_or_default().filter;
        let lists = [filter.project, filter.not_project];
        lists.iter().flatten().flat_map(|list| list.as_str().split(',')).filter_map(|id| id.parse().ok()).collect()
    }

    /// Its query without a project that is gone. Nothing, if that was all that it showed.
    pub fn query_without(&self, project: ProjectId) -> Option<String> {
        let mut settings = self.query.parse::<super::ViewSettings>().unwrap_or_default();
        let (filter, id) = (&mut settings.filter, project.to_string());
        let was_confined = filter.project.is_some();
        for list in [&mut filter.project, &mut filter.not_project] {
            let rest = list.iter().flat_map(|list| list.as_str().split(',')).filter(|other| *other != id);
            *list = Some(rest.collect::<Vec<_>>().join(",")).filter(|rest| !rest.is_empty()).map(Into::into);
        }
        (filter.project.is_some() == was_confined).then(|| settings.to_string())
    }

    /// The project with which it is seen or hidden. `private` are those of its projects that are.
    pub fn home(&self, private: &[ProjectId]) -> Option<ProjectId> {
        private.first().or(self.projects().first()).copied()
    }

    pub fn check_audience(&self, private: &[ProjectId]) -> Result<(), Refusal> {
        if self.shared && private.len() > 1 {
            let why = "A shared view can name only one private project, since it is for that project's members.";
            return Err(Refusal::invalid(why));
        }
        Ok(())
    }

    pub fn check_editor(&self, actor: &Actor) -> Result<(), Refusal> {
        if self.is_editable_by(actor.id(), actor.role) {
            return Ok(());
        }
        Err(Refusal::forbidden("A shared view is changed by an admin, or by the member who saved it. Save a copy."))
    }

    /// Checks a new or changed view, as one of all the views that the actor can see.
    pub fn checked(self, actor: &Actor, visible: &[Self]) -> Result<Self, Refusal> {
        let name = limits::line("view's name", &self.name, limits::NAME_CHARS)?;
        if self.query.len() > limits::URL_CHARS {
            let (length, most) = (self.query.len(), limits::URL_CHARS);
            return Err(Refusal::over_limit(format!("The query has {length} characters; the limit is {most}.")));
        }
        if !self.is_editable_by(actor.id(), actor.role) {
            return Err(Refusal::forbidden(match self.shared {
                true => "A viewer's or a guest's views are personal. Ask an admin for the member role.",
                false => "Only the person who saved a view can make it personal.",
            }));
        }
        let kind = if self.shared { "shared" } else { "personal" };
        let peers = || visible.iter().filter(|other| other.shared == self.shared && other.id != self.id);
        if peers().any(|other| fold(&other.name) == fold(&name)) {
            return Err(Refusal::new(Code::AlreadyExists, format!("There is a {kind} view called {name} already.")));
        }
        if peers().count() >= MOST_VIEWS {
            return Err(Refusal::over_limit(format!("There can be at most {MOST_VIEWS} {kind} views. Delete one.")));
        }
        Ok(Self { name, ..self })
    }
}

/// The event of a view's change, with the name to file it under. Everyone reads the audit trail, so it is told only of
/// what was shared: a view enters it when it is shared, and leaves it when it is no longer.
pub fn view_event<'a>(
    before: Option<&'a SavedView>,
    after: Option<&'a SavedView>,
) -> Option<(EventKind, &'a str, Vec<Change>)> {
    match (before.filter(|view| view.shared), after.filter(|view| view.shared)) {
        (None, None) => None,
        (None, Some(view)) => Some((EventKind::ViewShared, &view.name, vec![Change::added(Field::Query, &view.query)])),
        (Some(view), None) => {
            let kind = if after.is_some() { EventKind::ViewUnshared } else { EventKind::ViewDeleted };
            Some((kind, &view.name, vec![Change::removed(Field::Query, &view.query)]))
        }
        (Some(old), Some(new)) => {
            let name = Change::between(Field::Name, &old.name, &new.name);
            let changes = name.into_iter().chain(Change::between(Field::Query, &old.query, &new.query)).collect();
            (old != new).then_some((EventKind::ViewUpdated, &new.name, changes))
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SaveView {
    pub name: String,
    #[serde(default)]
    pub shared: bool,
    /// Such as `assignee=me&sort=due&layout=board`. `me` stands for whoever opens the view.
    #[serde(default)]
    pub query: String,
}

/// The fields to set. One that is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ViewPatch {
    /// The version that the edit's author saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
    pub name: Option<String>,
    pub shared: Option<bool>,
    pub query: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditView {
    pub view: ViewId,
    pub patch: ViewPatch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteView {
    pub view: ViewId,
}
