//! Looks up what texts name, for the page that shows them.

use std::collections::BTreeSet;

use baton_domain::ids::TicketId;
use baton_domain::members::{Actor, PrincipalKind};
use baton_domain::prose::Glossary;

use crate::command::Reader;
use crate::{Baton, Result};

/// Further numbers on one page stay text.
const MOST_ISSUES: usize = 200;

impl Baton {
    /// It reads only what the texts may need. `ticket` is the one that they are on.
    pub async fn glossary(&self, actor: &Actor, ticket: Option<TicketId>, texts: &[&str]) -> Result<Glossary> {
        let mut glossary = Glossary::default();
        if texts.iter().any(|text| text.contains('@')) {
            glossary = self.reader(actor).await?.names_in(ticket, texts).await?;
        }
        let digits = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok();
        let numbers: BTreeSet<_> = texts.iter().flat_map(|text| text.split('#').skip(1)).filter_map(digits).collect();
        let Some(ticket) = ticket.filter(|_| !numbers.is_empty()) else { return Ok(glossary) };

        let mut reader = self.reader(actor).await?;
        let own: Option<Option<String>> =
            reader.db.first(sql!("SELECT external_key FROM @tickets WHERE id = ?", ticket)).await?;
        let Some((repository, _)) = own.iter().flatten().find_map(|key| key.rsplit_once('#')) else {
            return Ok(glossary);
        };
        let keys: Vec<_> = numbers.iter().take(MOST_ISSUES).map(|number| format!("{repository}#{number}")).collect();
        let issues = sql!("SELECT external_key, key FROM @tickets WHERE external_key IN ?", keys.as_slice());
        let found: Vec<(String, String)> = reader.db.all(issues).await?;
        glossary
            .issues
            .extend(found.into_iter().filter_map(|(theirs, ours)| Some((digits(theirs.rsplit('#').next()?)?, ours))));
        Ok(glossary)
    }
}

impl Reader {
    /// A person who cannot see the ticket is not told of a mention there, so it must not look like one.
    async fn names_in(&mut self, ticket: Option<TicketId>, texts: &[&str]) -> Result<Glossary> {
        let members = self.members().await?;
        let mut glossary = Glossary::of(&members);
        let named: BTreeSet<_> = texts.iter().flat_map(|text| glossary.named_in(text)).collect();
        let Some(ticket) = ticket.filter(|_| !named.is_empty()) else { return Ok(glossary) };
        let place = self.place_of(Some(ticket.into())).await?;
        let is_private = self.if_private(place.project).await?.is_some();
        for person in members.iter().filter(|it| it.kind == PrincipalKind::Human && named.contains(&it.id)) {
            if (is_private || !person.role.sees_beyond_projects()) && !self.scope_of(person.id).await?.sees(place) {
                glossary.forget(person.id);
            }
        }
        Ok(glossary)
    }
}
