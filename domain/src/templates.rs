//! Templates of tickets, and the days on which one recurs.

use jiff::Span;
use jiff::civil::{Date, Weekday};
use serde::{Deserialize, Serialize};

use crate::ids::{PrincipalRef, ProjectId, ProjectRef, TemplateId, TemplateRef};
use crate::patch::present;
use crate::schedule::{add_days, days_between};
use crate::tickets::{
    CreateTicket, Priority, check_date, check_estimate, check_labels, check_sub_tickets, check_title,
};
use crate::{Refusal, limits};

pub const MOST_TEMPLATES: usize = 200;
/// In a title, it stands for the day on which the ticket is made.
const DATE: &str = "{date}";
const MOST_DAYS: u32 = 3_660;

vocabulary! {
    pub enum Repeat("way to repeat") {
        Daily = "daily",
        Weekdays = "weekdays",
        Weekly = "weekly",
        Fortnightly = "fortnightly" | "biweekly",
        Monthly = "monthly",
        Quarterly = "quarterly",
        Yearly = "yearly",
    }
}

impl Repeat {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Daily => "Every day",
            Self::Weekdays => "Monday to Friday",
            Self::Weekly => "Every week",
            Self::Fortnightly => "Every two weeks",
            Self::Monthly => "Every month",
            Self::Quarterly => "Every three months",
            Self::Yearly => "Every year",
        }
    }

    /// The first of its days that is not before `from`. Months count from `first`, so the 31st comes back after a short one.
    fn next(self, first: Date, from: Date) -> Option<Date> {
        let from = from.max(first);
        let in_days = |step: i64| Some(add_days(from, (-days_between(first, from)).rem_euclid(step)));
        let in_months = |step: i64| {
            let nth = |nth: i64| first.checked_add(Span::new().try_months(nth * step).ok()?).ok();
            (days_between(first, from) / (31 * step)..).map_while(nth).find(|&date| date >= from)
        };
        match self {
            Self::Daily => Some(from),
            Self::Weekdays => (0..3)
                .map(|days| add_days(from, days))
                .find(|date| !matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday)),
            Self::Weekly => in_days(7),
            Self::Fortnightly => in_days(14),
            Self::Monthly => in_months(1),
            Self::Quarterly => in_months(3),
            Self::Yearly => in_months(12),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Template {
    pub id: TemplateId,
    pub version: i64,
    pub name: String,
    /// `{date}` in it becomes the day.
    pub title: String,
    pub description: String,
    pub priority: Priority,
    pub labels: Vec<String>,
    pub estimate: Option<u32>,
    /// By id.
    pub assignee: Option<PrincipalRef>,
    /// By id. The template is seen with it.
    pub project: Option<ProjectRef>,
    pub due_in_days: Option<u32>,
    /// Their titles.
    pub sub_tickets: Vec<String>,
    pub repeats: Option<Repeat>,
    /// The day from which it repeats, which also sets the day of the week or the month.
    pub first_date: Option<Date>,
    /// When Baton last made its ticket.
    pub last_date: Option<Date>,
}

impl Template {
    pub fn blank(id: TemplateId) -> Self {
        let (name, title, description, priority, labels, sub_tickets) = Default::default();
        let (estimate, assignee, project, due_in_days, repeats, first_date, last_date) = Default::default();
        Self {
            id,
            version: 1,
            name,
            title,
            description,
            priority,
            labels,
            estimate,
            assignee,
            project,
            due_in_days,
            sub_tickets,
            repeats,
            first_date,
            last_date,
        }
    }

    pub fn project_id(&self) -> Option<ProjectId> {
        self.project.as_ref()?.id()
    }

    /// When its next ticket is made. No day has two.
    pub fn next_date(&self, today: Date) -> Option<Date> {
        let from = self.last_date.map_or(today, |last| add_days(last, 1).max(today));
        self.repeats?.next(self.first_date?, from)
    }

    pub fn ticket(&self, today: Date) -> CreateTicket {
        let dated = |title: &String| limits::clipped(&title.replace(DATE, &today.to_string()), limits::TITLE_CHARS - 1);
        CreateTicket {
            description: Some(self.description.clone()),
            priority: Some(self.priority),
            labels: Some(self.labels.clone()),
            estimate: self.estimate,
            assignee: self.assignee.clone(),
            project: self.project.clone(),
            due_date: self.due_in_days.map(|days| add_days(today, days.into())),
            sub_tickets: self.sub_tickets.iter().map(dated).collect(),
            ..CreateTicket::titled(dated(&self.title))
        }
    }

    pub fn into_patch(self) -> TemplatePatch {
        TemplatePatch {
            expected_version: None,
            name: Some(self.name),
            title: Some(self.title),
            description: Some(self.description),
            priority: Some(self.priority),
            labels: Some(self.labels),
            sub_tickets: Some(self.sub_tickets),
            estimate: Some(self.estimate),
            assignee: Some(self.assignee),
            project: Some(self.project),
            due_in_days: Some(self.due_in_days),
            repeats: Some(self.repeats),
            first_date: Some(self.first_date),
        }
    }
}

/// The fields to set. One that is left out stays as it is, and null clears one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TemplatePatch {
    /// The version that the edit's author saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
    /// A new template needs one.
    pub name: Option<String>,
    /// Its name, by default.
    pub title: Option<String>,
    pub description: Option<String>,
    pub priority: Option<Priority>,
    pub labels: Option<Vec<String>>,
    pub sub_tickets: Option<Vec<String>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub estimate: Option<Option<u32>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub assignee: Option<Option<PrincipalRef>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub project: Option<Option<ProjectRef>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub due_in_days: Option<Option<u32>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Option<Repeat>>,
    /// Today, by default.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub first_date: Option<Option<Date>>,
}

impl TemplatePatch {
    /// Checks and sets everything. The assignee and the project have yet to be looked up.
    pub fn apply(self, before: Template, today: Date) -> Result<Template, Refusal> {
        let name = limits::line("template's name", &self.name.unwrap_or(before.name), limits::NAME_CHARS)?;
        let title = Some(self.title.unwrap_or(before.title)).filter(|title| !title.trim().is_empty());
        let (repeats, due_in_days) =
            (self.repeats.unwrap_or(before.repeats), self.due_in_days.unwrap_or(before.due_in_days));
        if let Some(days) = due_in_days.filter(|&days| days > MOST_DAYS) {
            return Err(Refusal::over_limit(format!("It would be due in {days} days; the limit is {MOST_DAYS}.")));
        }
        Ok(Template {
            title: check_title(title.as_ref().unwrap_or(&name))?,
            description: limits::prose("description", &self.description.unwrap_or(before.description))?,
            priority: self.priority.unwrap_or(before.priority),
            labels: check_labels(&self.labels.unwrap_or(before.labels))?,
            estimate: check_estimate(self.estimate.unwrap_or(before.estimate))?,
            assignee: self.assignee.unwrap_or(before.assignee),
            project: self.project.unwrap_or(before.project),
            sub_tickets: check_sub_tickets(&self.sub_tickets.unwrap_or(before.sub_tickets))?,
            first_date: check_date(repeats.and(self.first_date.unwrap_or(before.first_date).or(Some(today))))?,
            name,
            due_in_days,
            repeats,
            ..before
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CreateTemplate(pub TemplatePatch);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditTemplate {
    pub template: TemplateRef,
    pub patch: TemplatePatch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteTemplate {
    pub template: TemplateRef,
}

/// Creates a template's ticket, with its sub-tickets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct UseTemplate {
    pub template: TemplateRef,
    /// In place of the template's.
    pub title: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_keeps_in_step_with_its_first_day() {
        let table = [
            (Repeat::Monthly, "2027-01-31", "2027-02-01", "2027-02-28"),
            (Repeat::Monthly, "2027-01-31", "2027-03-01", "2027-03-31"),
            (Repeat::Quarterly, "2020-01-15", "2027-01-16", "2027-04-15"),
            (Repeat::Yearly, "2024-02-29", "2027-03-01", "2028-02-29"),
            (Repeat::Fortnightly, "2027-01-04", "2027-01-05", "2027-01-18"),
            (Repeat::Weekly, "2027-01-04", "2026-06-01", "2027-01-04"),
            (Repeat::Weekdays, "2027-01-01", "2027-01-02", "2027-01-04"),
        ];
        for (repeat, first, from, next) in table {
            assert_eq!(
                repeat.next(first.parse().unwrap(), from.parse().unwrap()),
                next.parse().ok(),
                "{repeat} {from}"
            );
        }
    }
}
