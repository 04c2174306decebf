//! Which of a sheet's columns each field is made of.

use baton_domain::audit::Field;
use baton_domain::import::{ColumnUse, Feeders, OWN_COLUMN};

use super::table::Table;

const OWN: [(Field, ColumnUse); 11] = [
    (Field::Description, ColumnUse::Description),
    (Field::Status, ColumnUse::Status),
    (Field::Priority, ColumnUse::Priority),
    (Field::Labels, ColumnUse::Labels),
    (Field::Assignee, ColumnUse::Assignee),
    (Field::Project, ColumnUse::Project),
    (Field::Iteration, ColumnUse::Iteration),
    (Field::Estimate, ColumnUse::Estimate),
    (Field::DueDate, ColumnUse::Due),
    (Field::StartDate, ColumnUse::Start),
    (Field::Url, ColumnUse::Url),
];
const FOR_STATUS: [ColumnUse; 4] = [ColumnUse::Started, ColumnUse::Finished, ColumnUse::Cancelled, ColumnUse::Archived];
/// Trackers' own columns by their names, each with what it is called among the feeders.
const OTHERS: [(Field, &str, &str); 9] = [
    (Field::Description, "attachment", "Attachment"),
    (Field::Status, "statuscategory", "category"),
    (Field::Status, "resolution", "resolution"),
    (Field::Labels, "issuetype", "type"),
    (Field::Labels, "workitemtype", "type"),
    (Field::Labels, "tracker", "type"),
    (Field::Labels, "components", "components"),
    (Field::Labels, "component", "components"),
    (Field::Iteration, "cyclenumber", "number"),
];

/// `notes` are the names under which its columns are listed in descriptions, or would be.
pub fn of<'a>(table: &Table, notes: impl Iterator<Item = &'a str>) -> Feeders {
    let own = OWN.into_iter().filter(|&(_, column)| table.has_any(column)).map(|(field, _)| (field, OWN_COLUMN));
    let times = FOR_STATUS.into_iter().filter(|&column| table.has_any(column)).map(|it| (Field::Status, it.as_str()));
    let others = OTHERS.into_iter().filter(|(_, name, _)| table.has(name)).map(|(field, _, called)| (field, called));
    let mut feeders: Feeders = OWN.into_iter().map(|(field, _)| (field, Default::default())).collect();
    for (field, name) in own.chain(times).chain(others).chain(notes.map(|name| (Field::Description, name))) {
        feeders.entry(field).or_default().insert(name.to_owned());
    }
    feeders
}
