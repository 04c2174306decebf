//! Baton's own export: JSON Lines between a header and an end, by which a file that was cut short is told.

use baton_domain::ids::WorkspaceId;
use baton_domain::import::{
    Import, ImportOptions, ImportPlanning, ImportedIteration, ImportedProject, ImportedTicket, ImportedUpdate,
    native_provider,
};
use baton_domain::labels::Label;
use baton_domain::templates::TemplatePatch;
use serde::{Deserialize, Serialize};

use crate::{Format, ReadError, json_lines};

pub const VERSION: u32 = 1;
/// Bytes from the start of the file.
const HEADER_WITHIN: usize = 300;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Line {
    BatonExport { version: u32, workspace_id: WorkspaceId, workspace: String },
    Project(ImportedProject),
    Iteration(ImportedIteration),
    Label(Label),
    Template(TemplatePatch),
    ProjectUpdate(ImportedUpdate),
    Ticket(Box<ImportedTicket>),
    End,
}

impl Line {
    pub fn of_planning(
        ImportPlanning { iterations, labels, templates, updates }: ImportPlanning,
    ) -> impl Iterator<Item = Self> {
        (iterations.into_iter().map(|(_, it)| Self::Iteration(it)))
            .chain(labels.into_iter().map(|(_, it)| Self::Label(it)))
            .chain(templates.into_iter().map(|(_, it)| Self::Template(it)))
            .chain(updates.into_iter().map(|(_, it)| Self::ProjectUpdate(it)))
    }
}

pub(crate) struct Native;

impl Format for Native {
    fn name(&self) -> &'static str {
        "Baton's JSON Lines"
    }

    fn recognises(&self, text: &str) -> bool {
        let start = &text[..text.floor_char_boundary(HEADER_WITHIN)];
        start.trim_start().starts_with(['{', '[']) && start.contains("\"baton_export\"")
    }

    fn read(&self, text: &str, _: &ImportOptions) -> Result<Import, ReadError> {
        let (mut import, mut last, mut ended) = (Import { format: self.name(), ..Import::default() }, 0, false);
        for (row, line) in json_lines(text) {
            let damaged = |reason: &str| Err(ReadError::Damaged { line: row, reason: reason.to_owned() });
            last = row;
            if import.provider.is_empty() && (line.starts_with('[') || line == "{") {
                return damaged("the export has been reformatted. Import it as Baton wrote it, a record to a line");
            }
            match serde_json::from_str(line).map_err(|error| ReadError::in_json(row, &error))? {
                _ if ended => return damaged("it follows the end of the export"),
                Line::BatonExport { version: VERSION, workspace_id, .. } if import.provider.is_empty() => {
                    import.provider = native_provider(workspace_id);
                }
                Line::BatonExport { version: VERSION, .. } => return damaged("another export begins here"),
                Line::BatonExport { .. } => {
                    return damaged("the export is from a newer release of Baton. Upgrade first");
                }
                _ if import.provider.is_empty() => return damaged("the export's header is missing"),
                Line::Project(project) => import.projects.push(ImportedProject { row, ..project }),
                Line::Iteration(iteration) => import.planning.iterations.push((row, iteration)),
                Line::Label(label) => import.planning.labels.push((row, label)),
                Line::Template(template) => import.planning.templates.push((row, template)),
                Line::ProjectUpdate(update) => import.planning.updates.push((row, update)),
                Line::Ticket(ticket) => import.tickets.push(ImportedTicket { row, ..*ticket }),
                Line::End => ended = true,
            }
        }
        let cut_short =
            || ReadError::Damaged { line: last + 1, reason: "the export breaks off before its end".to_owned() };
        ended.then_some(import).ok_or_else(cut_short)
    }
}
