//! Makes of a file's rows what its source's choices, the workspace and the day say.

use std::collections::{BTreeSet, HashMap};

use baton_domain::import::{Import, Note, PersonMapping, Source, chosen_for};
use baton_domain::iterations::Cadence;
use baton_domain::tickets::Status;

use crate::Result;
use crate::command::Reader;

const ITERATIONS_TOLD: usize = 10;

impl Reader {
    /// Vets the rows too, and tells whom the file's names were taken for.
    pub(super) async fn apply_choices(&mut self, import: &mut Import, source: &Source) -> Result<Vec<PersonMapping>> {
        let members = self.people().await?.also_by_name(&source.people);
        let meant = |name: &str| chosen_for(&source.people, name).filter(|it| !it.is_empty()).cloned();
        let people = import.person_mappings(|name| {
            meant(name).map_or_else(|| members.known_as(name), |it| members.known_as(&it).or(Some(it)))
        });
        import.map_people(&source.people);
        if let Some(project) = &source.project {
            import.move_to(project);
        }
        let is_deferred = |until: Option<_>| until.is_some_and(|until| until > self.now);
        for ticket in import.tickets.iter_mut().filter(|it| it.status == Status::Open && is_deferred(it.deferred_until))
        {
            ticket.shelve("deferred", &source.statuses);
        }
        import.vet_tickets();
        let cadence = self.cadence().await?;
        match_iterations_by_dates(import, &cadence);
        drop_unknown_iterations(import, &cadence);
        Ok(people)
    }
}

/// One with the very days of an iteration here is that one, whatever either is called by now.
fn match_iterations_by_dates(import: &mut Import, cadence: &Cadence) {
    let mut names = HashMap::new();
    for (_, theirs) in &mut import.planning.iterations {
        let ours = cadence.all.iter().find(|it| (it.start_date, it.end_date) == (theirs.start_date, theirs.end_date));
        names.extend(ours.map(|ours| (std::mem::replace(&mut theirs.name, ours.name.clone()), &ours.name)));
    }
    for name in import.tickets.iter_mut().filter_map(|ticket| ticket.iteration.as_mut()) {
        if let Some(ours) = names.get(name) {
            name.clone_from(ours);
        }
    }
}

fn drop_unknown_iterations(import: &mut Import, cadence: &Cadence) {
    let brought = &import.planning.iterations;
    let is_known = |name: &str| cadence.find(&name.into()).is_some() || brought.iter().any(|(_, it)| it.name == name);
    let (mut unknown, mut first_row) = (BTreeSet::new(), None);
    for ticket in &mut import.tickets {
        if let Some(name) = ticket.iteration.take_if(|name| !is_known(name)) {
            first_row.get_or_insert(ticket.row);
            unknown.insert(name);
        }
    }
    let more = if unknown.len() > ITERATIONS_TOLD { " and more" } else { "" };
    let names = unknown.into_iter().take(ITERATIONS_TOLD).collect::<Vec<_>>().join(", ");
    let reason =
        format!("There is no iteration called {names}{more}. Make those that you want, and import the file again.");
    import.warnings.extend(first_row.map(|row| Note { row, reason }));
}
