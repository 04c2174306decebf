//! Tickets as a file: a list for a spreadsheet, or all of a workspace for another Baton.

use axum::response::Response;
use baton_connectors::native::{Line, VERSION};
use baton_domain::channels::Artifact;
use baton_domain::import::ImportedTicket;
use baton_domain::members::Actor;
use baton_domain::tickets::{Sort, TicketFilter};
use baton_workflow::{Baton, Error};
use futures::{StreamExt, TryStreamExt, stream};

use super::{BYTE_ORDER_MARK, Chunks, Export, Format, csv_rows, download, json_lines, or_blank};

type Column = (&'static str, fn(&ImportedTicket) -> String);

/// Under headings that an import knows.
const COLUMNS: &[Column] = &[
    ("Key", |it| it.external_key.clone()),
    ("Title", |it| it.title.clone()),
    ("Status", |it| it.status.label().to_owned()),
    ("Priority", |it| it.priority.label().to_owned()),
    ("Assignee", |it| or_blank(it.assignee.as_ref())),
    ("Labels", |it| it.labels.join(", ")),
    ("Project", |it| or_blank(it.project.as_ref())),
    ("Parent", |it| or_blank(it.parent())),
    ("Due date", |it| or_blank(it.due_date)),
    ("Creator", |it| or_blank(it.creator.as_ref())),
    ("Created", |it| or_blank(it.created_at)),
    ("Updated", |it| or_blank(it.updated_at)),
    ("Finished", |it| or_blank(it.finished_at)),
    ("URL", |it| or_blank(it.url.as_ref())),
    ("Description", |it| it.description.clone()),
    ("Start date", |it| or_blank(it.start_date)),
    ("Estimate", |it| or_blank(it.estimate)),
    ("Iteration", |it| or_blank(it.iteration.as_ref())),
];

impl Export {
    pub async fn tickets(
        self,
        baton: &Baton,
        actor: &Actor,
        filter: TicketFilter,
        origin: &str,
    ) -> Result<Response, Error> {
        let file = ticket_file(baton, actor, filter, self.format, origin).await?;
        Ok(download(baton, actor, "tickets", self.format, file))
    }
}

/// Attachments stay on this server, so links to them get its `origin`.
pub async fn ticket_file(
    baton: &Baton,
    actor: &Actor,
    mut filter: TicketFilter,
    format: Format,
    origin: &str,
) -> Result<Chunks, Error> {
    filter.sort.get_or_insert(Sort::Oldest);
    let [local, whole] = ["", origin].map(|origin| format!("]({origin}{}", Artifact::folder(&actor.workspace)));
    let with_whole_links = move |mut batch: Vec<ImportedTicket>| {
        for ImportedTicket { description, comments, .. } in &mut batch {
            for text in comments.iter_mut().map(|it| &mut it.content).chain([description]) {
                *text = text.replace(&local, &whole);
            }
        }
        batch
    };
    let batches = baton.export_tickets(actor, &filter).await?.map_ok(with_whole_links).err_into::<anyhow::Error>();
    Ok(match format {
        Format::Csv => {
            let heading = csv_rows([COLUMNS.iter().map(|(name, _)| (*name).to_owned()).collect()]);
            let cells = |ticket: &ImportedTicket| COLUMNS.iter().map(|(_, cell)| cell(ticket)).collect();
            let rows = batches.map(move |batch| csv_rows(batch?.iter().map(cells)));
            stream::iter([Ok(BYTE_ORDER_MARK.into()), heading]).chain(rows).boxed()
        }
        Format::Jsonl => {
            let (workspace_id, workspace) = (actor.workspace.id, actor.workspace.name.clone());
            let mut opening = vec![Line::BatonExport { version: VERSION, workspace_id, workspace }];
            opening.extend(baton.export_projects(actor).await?.into_iter().map(Line::Project));
            let mut planning = baton.export_planning(actor).await?;
            if !filter.is_empty() {
                planning.split_off_writings();
            }
            opening.extend(Line::of_planning(planning));
            let lines = |batch: Vec<_>| batch.into_iter().map(Box::new).map(Line::Ticket).collect::<Vec<_>>();
            let tickets = batches.map(move |batch| json_lines(&lines(batch?)));
            stream::iter([json_lines(&opening)]).chain(tickets).chain(stream::iter([json_lines(&[Line::End])])).boxed()
        }
    })
}
