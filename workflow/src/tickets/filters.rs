//! The filters that take names or days. One name alone goes where an index can lead to it, and all else is a condition.

use baton_domain::collaborators::CollaboratorRole;
use baton_domain::ids::{IterationRef, PrincipalRef, ProjectRef};
use baton_domain::iterations::Cadence;
use baton_domain::schedule::{DayRange, instants};
use baton_domain::tickets::{TicketFilter, names_in, outsiders_name};
use baton_domain::{Code, Refusal};
use uuid::Uuid;

use super::Selection;
use super::outsiders::is_outsiders;
use crate::command::Reader;
use crate::store::Sql;
use crate::{Error, Result};

/// What a filter's names are of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Named {
    Assignee,
    Project,
    Iteration,
}

impl Named {
    fn column(self) -> &'static str {
        match self {
            Self::Assignee => "t.assignee_id",
            Self::Project => "t.project_id",
            Self::Iteration => "t.iteration_id",
        }
    }
}

/// What one of a filter's names stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meant {
    Unset,
    Id(Uuid),
    /// An assignee who is only a name from another tracker.
    Outsider,
}

impl Meant {
    pub fn id(self) -> Option<Uuid> {
        if let Self::Id(id) = self { Some(id) } else { None }
    }
}

impl Reader {
    pub(super) async fn narrow_by_names(&mut self, selection: &mut Selection, filter: &TicketFilter) -> Result<()> {
        let lists = [
            (Named::Assignee, [&filter.assignee, &filter.not_assignee].map(|it| it.as_ref().map(PrincipalRef::as_str))),
            (Named::Project, [&filter.project, &filter.not_project].map(|it| it.as_ref().map(ProjectRef::as_str))),
            (
                Named::Iteration,
                [&filter.iteration, &filter.not_iteration].map(|it| it.as_ref().map(IterationRef::as_str)),
            ),
        ];
        for (named, lists) in lists {
            for (list, is_wanted) in lists.into_iter().zip([true, false]) {
                let Some(list) = list else { continue };
                let found = match named {
                    Named::Project
                        if (!is_wanted || list.contains(','))
                            && let Some(found) = ids_alone(list) =>
                    {
                        found
                    }
                    _ => self.meant_by(named, list).await?,
                };
                self.narrow_to(selection, named, &found, is_wanted).await?;
            }
        }
        if let Some(list) = &filter.label {
            match &*self.labels_in(list).await? {
                [only] => selection.label = Some(only.clone()),
                several => selection.require(has_any_label(several)),
            }
        }
        if let Some(list) = &filter.not_label {
            selection.require(sql!("NOT ?", has_any_label(&self.labels_in(list).await?)));
        }
        Ok(())
    }

    async fn narrow_to(
        &mut self,
        selection: &mut Selection,
        named: Named,
        found: &[(&str, Meant)],
        is_wanted: bool,
    ) -> Result<()> {
        let meant: Vec<_> = found.iter().map(|&(_, meant)| meant).collect();
        let some: Vec<_> = meant.iter().filter_map(|meant| meant.id()).collect();
        let outsiders = found.iter().filter(|(_, meant)| *meant == Meant::Outsider);
        let outsiders: Vec<_> = outsiders.map(|&(name, _)| outsiders_name(name)).collect();
        let takes_unset = meant.contains(&Meant::Unset);
        let has_no_outsider = (named == Named::Assignee && takes_unset && self.has_outsider(None).await?)
            .then(|| sql!("NOT ?", is_outsiders(None)));
        let is_shared = named == Named::Assignee && !some.is_empty() && self.db.exists(shared_with(&some)).await?;
        match (named, meant.as_slice()) {
            (Named::Assignee, &[only @ (Meant::Unset | Meant::Id(_))]) if is_wanted => {
                has_no_outsider.into_iter().for_each(|condition| selection.require(condition));
                selection.assignee = Some(only.id().map(Into::into));
                selection.co_assignee = only.id().filter(|_| is_shared).map(Into::into);
            }
            (Named::Project, &[only]) if is_wanted => selection.project = Some(only.id().map(Into::into)),
            (Named::Iteration, &[Meant::Id(id)]) if is_wanted => selection.iteration = Some(id.into()),
            _ => {
                let (column, not) = (named.column(), if is_wanted { "" } else { "NOT" });
                let alternatives = [
                    Some(sql!("{column} IN ?", some.as_slice())),
                    takes_unset.then(|| sql!("{column} IS NULL AND ?", has_no_outsider.unwrap_or(sql!("TRUE")))),
                    (!outsiders.is_empty()).then(|| is_outsiders(Some(&outsiders))),
                    is_shared.then(|| is_shared_with(&some)),
                ];
                selection.require(sql!("(?) IS {not} TRUE", Sql::join(alternatives.into_iter().flatten(), " OR ")));
            }
        }
        Ok(())
    }

    /// Each name in the list, with what it stands for.
    pub async fn meant_by<'a>(&mut self, named: Named, list: &'a str) -> Result<Vec<(&'a str, Meant)>> {
        match self.meant_by_one(named, list).await {
            Err(Error::Refused(refusal)) if refusal.code == Code::NotFound && list.contains(',') => {}
            whole => return Ok(vec![(list, whole?)]),
        }
        let mut found = Vec::new();
        for name in names_in(list)? {
            found.push((name, self.meant_by_one(named, name).await?));
        }
        Ok(found)
    }

    async fn meant_by_one(&mut self, named: Named, name: &str) -> Result<Meant> {
        Ok(match named {
            _ if name == TicketFilter::NONE => Meant::Unset,
            // With a comma it may be a list.
            Named::Assignee if name.starts_with(TicketFilter::OUTSIDER) && !name.contains(',') => Meant::Outsider,
            Named::Assignee => match self.principal_past_or_present(&name.into()).await {
                Err(Error::Refused(refusal))
                    if refusal.code == Code::NotFound && self.has_outsider(Some(outsiders_name(name))).await? =>
                {
                    Meant::Outsider
                }
                member => Meant::Id(member?.into()),
            },
            Named::Project => Meant::Id(self.project_tag(&name.into()).await?.id.into()),
            // A view of one that is deleted, or between two, is only empty.
            Named::Iteration => Meant::Id(match self.cadence().await?.find(&name.into()) {
                Some(iteration) => iteration.id.into(),
                None if [Cadence::CURRENT, Cadence::NEXT].contains(&name) => Uuid::nil(),
                None => Uuid::try_parse(name).map_err(|_| Refusal::not_found("iteration", name))?,
            }),
        })
    }

    pub(super) async fn narrow_by_days(&mut self, selection: &mut Selection, filter: &TicketFilter) -> Result<()> {
        let TicketFilter { created, updated, finished, due, .. } = *filter;
        if [created, updated, finished, due] == [None; 4] {
            return Ok(());
        }
        let zone = self.time_zone(None).await?;
        let today = zone.to_datetime(self.now).date();
        for (column, range) in
            [("created_at", created), ("updated_at", updated), ("finished_at", finished), ("due_date", due)]
        {
            let [first, last] = match range {
                Some(DayRange::Between(first, last)) => [first, last].map(|day| day.map(|day| day.seen_from(today))),
                Some(DayRange::Unset) => {
                    selection.require(sql!("t.{column} IS NULL"));
                    continue;
                }
                None => continue,
            };
            let bounds = if column == "due_date" {
                [first.map(|day| sql!(">= ?", day)), last.map(|day| sql!("<= ?", day))]
            } else {
                let [from, until] = instants(first, last, &zone)?;
                [from.map(|at| sql!(">= ?", at)), until.map(|at| sql!("< ?", at))]
            };
            selection.require(sql!("t.{column} IS NOT NULL"));
            bounds.into_iter().flatten().for_each(|bound| selection.require(sql!("t.{column} ?", bound)));
        }
        Ok(())
    }
}

/// A list as a saved view keeps it. It is not looked up, so the view outlasts the loss of one of its projects.
fn ids_alone(list: &str) -> Option<Vec<(&str, Meant)>> {
    let id =
        |name| if name == TicketFilter::NONE { Some(Meant::Unset) } else { Uuid::try_parse(name).ok().map(Meant::Id) };
    names_in(list).ok()?.into_iter().map(|name| Some((name, id(name)?))).collect()
}

/// For an `EXISTS`, PostgreSQL would first list all such tickets.
fn has_any_label(labels: &[String]) -> Sql {
    sql!("((SELECT 1 FROM @ticket_labels WHERE label IN ? AND number = t.number LIMIT 1) IS NOT NULL)", labels)
}

/// The condition that one of them has the role `assignee` on `tickets t`.
pub(super) fn is_shared_with(people: &[Uuid]) -> Sql {
    sql!(
        "t.number IN (SELECT (SELECT number FROM @all_tickets WHERE id = collaborators.ticket_id) FROM ?)",
        shared_with(people)
    )
}

fn shared_with(people: &[Uuid]) -> Sql {
    sql!("@collaborators WHERE principal_id IN ? AND role = ?", people, CollaboratorRole::Assignee)
}
