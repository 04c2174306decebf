//! Holds an import to Baton's limits, and notes whatever that leaves out.

use std::collections::{BTreeMap, HashSet};

use super::{Import, ImportedRelation, ImportedTicket, Note, Origin};
use crate::{
    Refusal, limits,
    links::RelationKind,
    tickets::{check_date, check_estimate, check_labels, check_pull_requests, check_title},
};

/// A file must not be able to use up a workspace's numbers.
const LARGEST_KEPT_NUMBER: i64 = 30_000_000;

impl Import {
    /// Moves the tickets that Baton cannot hold, and repeats of a key, to `skipped`; drops comments and labels likewise.
    pub fn vet_tickets(&mut self) {
        let mut seen = HashSet::new();
        self.tickets.retain_mut(|ticket| {
            let verdict =
                ticket.vet(&mut self.warnings).and_then(|()| match seen.insert(ticket.external_key.clone()) {
                    true => Ok(()),
                    false => Err(Refusal::invalid("An earlier row has the same key.")),
                });
            verdict.map_err(|refusal| self.skipped.push(ticket.note(&refusal.detail))).is_ok()
        });
    }

    /// Drops relations to tickets that are neither in the file nor `known` from before, and every parent but the first.
    /// Gives those that lack their other ticket, by the key of the one that has them.
    pub fn vet_relations(&mut self, known: impl Fn(&str) -> bool) -> BTreeMap<String, Vec<ImportedRelation>> {
        let mut dangling = BTreeMap::<_, Vec<_>>::new();
        let in_file: HashSet<_> = self.tickets.iter().map(|ticket| ticket.external_key.clone()).collect();
        for ticket in &mut self.tickets {
            let mut parent: Option<String> = None;
            for relation in std::mem::take(&mut ticket.relations) {
                let (target, is_parent) = (&relation.target, relation.kind == RelationKind::SubIssueOf);
                let exists = in_file.contains(target) || known(target);
                let problem = match &parent {
                    _ if !exists && is_parent => {
                        format!("Its parent {target} has not been imported, so it was left out.")
                    }
                    _ if !exists => {
                        format!("Its `{}` link to {target} was left out: that has not been imported.", relation.kind)
                    }
                    Some(first) if is_parent && first != target => {
                        format!("Its second parent {target} was left out; it is under {first}.")
                    }
                    _ => {
                        parent = parent.or_else(|| is_parent.then(|| target.clone()));
                        ticket.relations.push(relation);
                        continue;
                    }
                };
                self.warnings.push(ticket.note(&problem));
                if !exists {
                    dangling.entry(ticket.external_key.clone()).or_default().push(relation);
                }
            }
            if let Some(waiting) = dangling.get_mut(&ticket.external_key).filter(|_| parent.is_some()) {
                waiting.retain(|it| it.kind != RelationKind::SubIssueOf);
            }
        }
        dangling
    }
}

impl ImportedTicket {
    fn vet(&mut self, warnings: &mut Vec<Note>) -> Result<(), Refusal> {
        self.external_key = limits::line("key", &self.external_key, limits::TITLE_CHARS)?;
        self.title = check_title(&self.title)?;
        self.description = limits::prose("description", &self.description)?;

        let mut dropped = Vec::new();
        let mut keep = |verdict: Result<String, Refusal>| verdict.map_err(|refusal| dropped.push(refusal)).ok();
        for (what, name) in [
            ("status", &mut self.raw_status),
            ("assignee", &mut self.assignee),
            ("creator", &mut self.creator),
            ("project's name", &mut self.project),
            ("iteration's name", &mut self.iteration),
        ] {
            *name = name.take().and_then(|name| keep(limits::line(what, &name, limits::NAME_CHARS)));
        }
        self.alias = self.alias.take().and_then(|alias| limits::line("id", &alias, limits::NAME_CHARS).ok());
        self.url = self.url.take().and_then(|url| keep(limits::web_address("link", &url)));
        self.labels.retain(|label| keep(limits::line("label", label, limits::NAME_CHARS)).is_some());
        self.relations.retain(|to| keep(limits::line("linked key", &to.target, limits::TITLE_CHARS)).is_some());
        let mut comments = HashSet::new();
        self.comments.retain(|comment| comments.insert(comment.external_id.clone()));
        self.comments.retain(|comment| {
            let header = format!("{} {}", comment.external_id, comment.author.as_deref().unwrap_or_default());
            let verdict = limits::line("comment's id and author", &header, limits::TITLE_CHARS);
            keep(verdict.and_then(|_| limits::required_prose("comment", &comment.content))).is_some()
        });
        self.collaborators.retain(|it| keep(limits::line("collaborator", &it.person, limits::NAME_CHARS)).is_some());
        self.error_message = self.error_message.take().and_then(|text| keep(limits::prose("reason", &text)));
        warnings.extend(dropped.iter().map(|refusal| self.note(&format!("Part of it was left out. {refusal}"))));

        self.labels = check_labels(&self.labels)?;
        self.due_date = check_date(self.due_date)?;
        self.start_date = check_date(self.start_date)?;
        self.estimate = check_estimate(self.estimate)?;
        self.rank = self.rank.take().map(|rank| rank.to_string().parse()).transpose()?;
        self.linked_prs = check_pull_requests(&self.linked_prs)?;
        self.budget_cents.map(|cents| limits::amount("budget_cents", cents)).transpose()?;
        if let Some(Origin { provider, key }) = &self.origin {
            limits::line("origin", &format!("{provider} {key}"), limits::SUMMARY_CHARS)?;
        }
        self.keep_number(self.number);
        Ok(())
    }

    /// One that is too large is given up for the next free one.
    pub fn keep_number(&mut self, number: Option<i64>) {
        self.number = number.filter(|number| (1..=LARGEST_KEPT_NUMBER).contains(number));
    }
}
