//! Labels: their one spelling, their colours, and renaming, merging and deleting them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use baton_domain::Refusal;
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::ids::{ProjectId, TicketId};
use baton_domain::labels::{
    DeleteLabel, EditLabel, Label, check_label, folded_label, is_same_label, replace_label, spellings, without_twins,
};
use baton_domain::members::Actor;
use baton_domain::pipelines::Pipeline;
use baton_domain::scope::Scope;
use baton_domain::search::fold;
use baton_domain::templates::Template;
use baton_domain::tickets::{StatusCounts, names_in};
use uuid::Uuid;

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::store::{Columns, Sql};
use crate::tickets::Tallied;
use crate::{Baton, Result};

load_fields!(Label { name, color });

impl Baton {
    pub async fn label(&self, actor: &Actor, name: &str) -> Result<Label> {
        let mut seen = self.counted_labels(actor).await?.into_iter().map(|(label, _)| label);
        Ok(seen.find(|label| is_same_label(&label.name, name)).ok_or_else(|| Refusal::not_found("label", name))?)
    }

    /// By name. Whoever sees every ticket also gets those that are no longer in use, and how many tickets have each.
    pub async fn counted_labels(&self, actor: &Actor) -> Result<Vec<(Label, Option<i64>)>> {
        let mut reader = self.reader(actor).await?;
        if **reader.scope() != Scope::Everything {
            return Ok(reader.colored_labels().await?.into_iter().map(|label| (label, None)).collect());
        }
        let (mut all, tallies) =
            (reader.labels_named(sql!("TRUE")).await?, reader.tallies(Tallied::Label, None).await?);
        all.sort_by_cached_key(|label| fold(&label.name));
        let counted = |label: Label| (Some(tallies.get(&label.name).map_or(0, StatusCounts::all)), label);
        Ok(all.into_iter().map(counted).map(|(tickets, label)| (label, tickets)).collect())
    }
}

impl Reader {
    /// Those in use on the tickets that are seen, by name.
    pub async fn colored_labels(&mut self) -> Result<Vec<Label>> {
        let reader = self;
        let (names, colored) =
            at_once!(reader: reader.labels().await, reader.labels_named(sql!("color IS NOT NULL")).await)?;
        let colors: HashMap<_, _> = colored.into_iter().map(|label| (label.name, label.color)).collect();
        Ok(names.into_iter().map(|name| Label { color: colors.get(&name).copied().flatten(), name }).collect())
    }

    async fn labels_named(&mut self, condition: Sql) -> Result<Vec<Label>> {
        self.db.all(sql!("SELECT name, color FROM @labels WHERE ?", condition)).await
    }

    async fn find_label(&mut self, name: &str) -> Result<Option<Label>> {
        Ok(self.labels_named(sql!("folded_name = ?", folded_label(name.trim()))).await?.pop())
    }

    /// By their folded names, for those of these that are known.
    async fn spellings_of(&mut self, names: impl Iterator<Item = &str>) -> Result<HashMap<String, String>> {
        let folded = self.db.dialect().texts(&names.map(folded_label).collect::<Vec<_>>());
        let query =
            sql!("SELECT folded_name, name FROM ? it CROSS JOIN @labels[by_name] WHERE folded_name = column1", folded);
        Ok(self.db.all(query).await?.into_iter().collect())
    }

    /// The labels that a filter's value names, as tickets spell them.
    pub async fn labels_in(&mut self, list: &str) -> Result<Vec<String>> {
        let names = names_in(list)?;
        let mut known = self.spellings_of([&*names, &[list]].concat().into_iter()).await?;
        let mut spelled = |name: &str| known.remove(&folded_label(name));
        Ok(match spelled(list) {
            Some(whole) => vec![whole],
            None => names.into_iter().map(|name| spelled(name).unwrap_or_else(|| name.to_owned())).collect(),
        })
    }
}

impl Writer {
    /// Gives each label in these lists the workspace's spelling. For a new one, that is this.
    pub async fn spell_labels<'a>(&mut self, lists: impl IntoIterator<Item = &'a mut Vec<String>>) -> Result<()> {
        let lists: Vec<_> = lists.into_iter().collect();
        let names = lists.iter().flat_map(|list| list.iter().map(String::as_str));
        let unasked: Vec<_> = names.filter(|name| !self.spellings.contains_key(&folded_label(name))).collect();
        let (mut known, mut new) = (std::mem::take(&mut self.spellings), Vec::new());
        if !unasked.is_empty() {
            known.extend(self.spellings_of(unasked.into_iter()).await?);
        }
        for list in lists {
            for label in list.iter_mut() {
                let spelling = known.entry(folded_label(label)).or_insert_with(|| {
                    new.push(self.new_label(&Label { name: label.clone(), color: None }));
                    label.clone()
                });
                label.clone_from(spelling);
            }
            *list = without_twins(std::mem::take(list));
        }
        self.spellings = known;
        self.db.insert_later("labels", new, "")
    }

    /// Unless the workspace has it already.
    pub async fn adopt_label(&mut self, label: Label) -> Result<()> {
        let label = Label { name: check_label(&label.name)?, ..label };
        if self.find_label(&label.name).await?.is_none() {
            let row = self.new_label(&label);
            self.db.execute(row.insert_into("labels")).await?;
        }
        Ok(())
    }

    fn new_label(&self, Label { name, color }: &Label) -> Columns {
        columns! { id: Uuid::now_v7(), workspace_id: self.workspace, name: name, folded_name: folded_label(name), color: color }
    }

    /// Registers the labels of a workspace from before the table, and makes one of those that differ only in case.
    pub async fn merge_twin_labels(&mut self) -> Result<()> {
        let mut uses = BTreeMap::<String, i64>::new();
        for (labels, tickets) in
            self.db.all::<(Vec<String>, i64)>(sql!("SELECT labels, COUNT(*) FROM @all_tickets GROUP BY labels")).await?
        {
            labels.into_iter().for_each(|label| *uses.entry(label).or_default() += tickets);
        }
        for twins in spellings(uses) {
            let Some((kept, others)) = twins.split_first() else { continue };
            self.spell_labels([&mut vec![kept.clone()]]).await?;
            for other in others {
                let merged = self.label_event(EventKind::LabelUpdated, kept, &[other]).await?;
                self.record(merged.changes([Change::new(Field::Name, other, kept)])).await?;
                self.relabel(other, Some(kept)).await?;
            }
        }
        Ok(())
    }

    /// Renames it wherever it is named or, with no new name, takes it off tickets and templates.
    async fn relabel(&mut self, old: &str, new: Option<&str>) -> Result<()> {
        let live = sql!("t.number IN (SELECT number FROM @ticket_labels WHERE label = ?)", old);
        let mut tickets = self.ticket_ids_where(live).await?;
        tickets.extend(self.trashed_with(old).await?.into_iter().map(|(id, _)| id));
        self.edit_all(&tickets, "labels", |ticket| ticket.labels = replace_label(&ticket.labels, old, new)).await?;
        self.relabel_templates(old, new).await?;

        let Some(new) = new else { return Ok(()) };
        for mut pipeline in self.subscribers::<Pipeline>().await? {
            if let Some(label) = pipeline.filter.label.as_mut().filter(|label| is_same_label(label, old)) {
                new.clone_into(label);
                self.store_subscriber(&pipeline).await?;
            }
        }
        self.rename_label_in_views(old, new).await
    }

    /// The tickets in the trash that have the label, with their projects.
    async fn trashed_with(&mut self, label: &str) -> Result<Vec<(TicketId, Option<ProjectId>)>> {
        let trash = sql!(
            "SELECT id, project_id, labels FROM @all_tickets[in_trash] WHERE deleted_at IS NOT NULL AND labels <> '[]'"
        );
        let trash: Vec<(_, _, Vec<String>)> = self.db.all(trash).await?;
        Ok(trash
            .into_iter()
            .filter(|(.., labels)| labels.iter().any(|it| it == label))
            .map(|(id, project, _)| (id, project))
            .collect())
    }

    /// A label that only private tickets and templates have is told of in one of their projects.
    async fn label_event(&mut self, kind: EventKind, subject: &str, names: &[&str]) -> Result<Entry> {
        let mut entry = Entry::new(kind, subject);
        for name in names {
            let live = sql!(
                "SELECT DISTINCT t.project_id FROM @ticket_labels l CROSS JOIN @all_tickets[by_number] t
                 WHERE l.label = ? AND t.number = l.number",
                name
            );
            let mut homes: BTreeSet<Option<ProjectId>> = self.db.all(live).await?.into_iter().collect();
            homes.extend(self.trashed_with(name).await?.into_iter().map(|(_, project)| project));
            let templates = self.templates().await?;
            homes.extend(templates.iter().filter(|it| it.labels.iter().any(|it| it == name)).map(Template::project_id));
            let private: Vec<ProjectId> = self.db.all(sql!("SELECT project_id FROM @private_projects")).await?;
            entry =
                entry.or_project(homes.into_iter().map(|home| home.filter(|it| private.contains(it))).min().flatten());
        }
        Ok(entry)
    }

    async fn take_label(&mut self, name: &str) -> Result<Option<Label>> {
        self.spellings.clear();
        let take = sql!(
            "DELETE FROM labels WHERE workspace_id = ? AND folded_name = ? RETURNING name, color",
            self.workspace,
            folded_label(name.trim())
        );
        self.db.first(take).await
    }
}

impl Handle for EditLabel {
    async fn handle(self, writer: &mut Writer) -> Result<Label> {
        let before = writer.take_label(&self.label).await?.ok_or_else(|| Refusal::not_found("label", &self.label))?;
        let name = check_label(self.patch.name.as_ref().unwrap_or(&before.name))?;
        let kept = writer.take_label(&name).await?.unwrap_or(Label { name, color: None });
        let after = Label { color: self.patch.color.unwrap_or(kept.color.or(before.color)), ..kept };
        writer.adopt_label(after.clone()).await?;
        if after != before {
            let changes = [
                Change::between(Field::Name, &before.name, &after.name),
                Change::between(Field::Color, &before.color, &after.color),
            ];
            let edited = writer.label_event(EventKind::LabelUpdated, &after.name, &[&before.name, &after.name]).await?;
            writer.record(edited.changes(changes.into_iter().flatten())).await?;
        }
        if after.name != before.name {
            writer.relabel(&before.name, Some(&after.name)).await?;
        }
        Ok(after)
    }
}

impl Handle for DeleteLabel {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let Label { name, .. } =
            writer.take_label(&self.label).await?.ok_or_else(|| Refusal::not_found("label", &self.label))?;
        let deleted = writer.label_event(EventKind::LabelDeleted, &name, &[&name]).await?;
        writer.record(deleted).await?;
        writer.relabel(&name, None).await
    }
}
