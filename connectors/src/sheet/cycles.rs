//! The iterations of a sheet that has their dates, as Linear's and Plane's have.

use std::collections::BTreeMap;

use baton_domain::import::ImportedIteration;

use super::Draft;
use super::table::{Column, Row, Table};

pub struct Cycles {
    number: Column,
    dates: [Column; 2],
    /// By name, with the row that first has each.
    found: BTreeMap<String, (usize, ImportedIteration)>,
}

impl Cycles {
    pub fn of(table: &Table) -> Self {
        let dates = [["cyclestart", "cyclestartdate"], ["cycleend", "cycleenddate"]].map(|names| table.take(&names));
        Self { number: table.take(&["cyclenumber"]), dates, found: BTreeMap::new() }
    }

    /// Most of Linear's have only a number.
    pub fn read(&mut self, row: &Row, draft: &mut Draft) {
        let numbered = || row.get(&self.number).map(|number| format!("Cycle {number}"));
        draft.ticket.iteration = draft.ticket.iteration.take().or_else(numbered);
        let days = self.dates.each_ref().map(|column| draft.dates.day(row.get(column)?));
        if let (Some(name), [Some(start_date), Some(end_date)]) = (draft.ticket.iteration.clone(), days) {
            let iteration = ImportedIteration { name: name.clone(), start_date, end_date, repeats: false };
            self.found.entry(name).or_insert((row.number, iteration));
        }
    }

    /// The earliest first. One that ends at the moment when the next starts leaves that day to the next.
    pub fn iterations(self) -> Vec<(usize, ImportedIteration)> {
        let mut all: Vec<_> = self.found.into_values().collect();
        all.sort_by_key(|(_, it)| it.start_date);
        let starts: Vec<_> = all.iter().map(|(_, it)| it.start_date).collect();
        for (_, it) in all.iter_mut().filter(|(_, it)| it.start_date < it.end_date && starts.contains(&it.end_date)) {
            it.end_date = it.end_date.yesterday().unwrap_or(it.end_date);
        }
        all
    }
}
