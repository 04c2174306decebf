//! A project, and the commands that make, edit and delete one.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::Visibility;
use crate::{
    Refusal,
    audit::{Change, Field},
    ids::{PrincipalRef, ProjectId, ProjectRef},
    limits,
    members::Principal,
    patch::present,
    tickets::{Progress, StatusCounts, TicketFilter, check_date},
};

vocabulary! {
    pub enum ProjectStatus("project status") {
        Active = "active",
        Completed = "completed",
        Archived = "archived",
    }
}

vocabulary! {
    /// A name from the palette, which each theme draws in its own way.
    pub enum Color("colour") {
        Blue = "blue",
        Teal = "teal",
        Green = "green",
        Yellow = "yellow",
        Orange = "orange",
        Red = "red",
        Pink = "pink",
        Purple = "purple",
        Gray = "gray" | "grey",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Project {
    pub id: ProjectId,
    #[serde(default = "crate::versions::first")]
    pub version: i64,
    pub name: String,
    /// Markdown.
    pub description: String,
    pub color: Color,
    pub lead: Option<Principal>,
    pub target_date: Option<Date>,
    pub status: ProjectStatus,
    #[serde(default)]
    pub visibility: Visibility,
    pub progress: Progress,
    pub counts: StatusCounts,
    pub created_at: Timestamp,
}

/// Enough of a project to point at it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ProjectTag {
    pub id: ProjectId,
    pub name: String,
    pub color: Color,
}

impl Project {
    /// An active project that has yet to be named.
    pub fn blank(id: ProjectId, now: Timestamp) -> Self {
        Self {
            id,
            version: 1,
            name: String::new(),
            description: String::new(),
            color: Color::Blue,
            lead: None,
            target_date: None,
            status: ProjectStatus::Active,
            visibility: Visibility::Workspace,
            progress: Progress::default(),
            counts: StatusCounts::default(),
            created_at: now,
        }
    }

    pub fn tag(&self) -> ProjectTag {
        ProjectTag { id: self.id, name: self.name.clone(), color: self.color }
    }

    pub fn changes_to(&self, after: &Self) -> Vec<Change> {
        [
            Change::between(Field::Name, &self.name, &after.name),
            Change::between(Field::Description, &self.description, &after.description),
            Change::between(Field::Color, &self.color, &after.color),
            Change::between(Field::Lead, &self.lead, &after.lead),
            Change::between(Field::TargetDate, &self.target_date, &after.target_date),
            Change::between(Field::ProjectStatus, &self.status, &after.status),
            Change::between(Field::Visibility, &self.visibility, &after.visibility),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CreateProject {
    /// Unique in the workspace, whatever its case.
    pub name: String,
    pub description: Option<String>,
    #[serde(alias = "colour")]
    pub color: Option<Color>,
    pub lead: Option<PrincipalRef>,
    pub target_date: Option<Date>,
    pub status: Option<ProjectStatus>,
    /// `workspace` by default. Its maker and its lead are the first members of a `private` one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
}

impl CreateProject {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn into_patch(self) -> ProjectPatch {
        ProjectPatch {
            expected_version: None,
            name: Some(self.name),
            description: self.description,
            color: self.color,
            status: self.status,
            visibility: self.visibility,
            lead: Some(self.lead),
            target_date: Some(self.target_date),
        }
    }
}

/// The fields to set. One that is left out stays as it is, and null clears the lead or the target date.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ProjectPatch {
    /// The version that the edit's author saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
    pub name: Option<String>,
    pub description: Option<String>,
    #[serde(alias = "colour")]
    pub color: Option<Color>,
    pub status: Option<ProjectStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub lead: Option<Option<PrincipalRef>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub target_date: Option<Option<Date>>,
}

impl ProjectPatch {
    /// Checks and sets all but the lead, who needs looking up.
    pub fn apply_values(&self, project: &mut Project) -> Result<(), Refusal> {
        if let Some(name) = &self.name {
            project.name = limits::line("project's name", name, limits::NAME_CHARS)?;
            if project.name.eq_ignore_ascii_case(TicketFilter::NONE) {
                return Err(Refusal::invalid("In filters \"none\" means no project. Choose another name."));
            }
        }
        if let Some(description) = &self.description {
            project.description = limits::prose("description", description)?;
        }
        if let Some(target_date) = self.target_date {
            project.target_date = check_date(target_date)?;
        }
        project.color = self.color.unwrap_or(project.color);
        project.status = self.status.unwrap_or(project.status);
        project.visibility = self.visibility.unwrap_or(project.visibility);
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditProject {
    pub project: ProjectRef,
    pub patch: ProjectPatch,
}

/// Deletes a project and keeps its tickets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteProject {
    pub project: ProjectRef,
    /// Confirms that the tickets of a private project are then for the whole workspace to see.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub make_public: bool,
}
