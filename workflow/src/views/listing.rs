//! Reads what a view shows. A list or a tree runs through its groups in turn; a board has the top of each.

use baton_domain::{
    Refusal, limits,
    members::Actor,
    page::{Page, Paging},
    scope::Scope,
    tickets::{Status, TicketFilter, TicketRow, TreePage},
    undo::MOST_UNDONE,
    views::{Group, Grouping, Layout, Listing, Reach, ViewSettings, Work},
};

use super::{counts::counts_of, groups::Part};
use crate::{Baton, Result, command::Reader, tickets::Lead, tickets::Selection};

/// Stands between a group's own cursor, which never holds it, and the group's value.
const IN_GROUP: char = '.';

impl Baton {
    pub async fn listing(&self, actor: &Actor, settings: &ViewSettings, reach: &Reach) -> Result<Listing> {
        reach.check()?;
        let mut reader = self.reader(actor).await?;
        let mut selection = reader.select(&settings.filter).await?;
        let mut listing = Listing { layout: settings.layout, grouping: settings.grouping(), ..Listing::default() };
        listing.follows = settings.follows();
        listing.counts = reader.tallied(&selection, listing.grouping).await?;
        listing.has_estimates = reader.db.exists(sql!("@tickets[by_estimate] WHERE estimate IS NOT NULL")).await?;
        if settings.lists_roots() {
            selection.require(reader.is_root());
            selection.lead = (**reader.scope() == Scope::Everything).then_some(Lead::Index("by_parent"));
        }
        match settings.layout {
            Layout::Board => reader.fill_board(&mut listing, selection, reach).await?,
            Layout::Tree | Layout::List => reader.fill_list(&mut listing, selection, reach).await?,
        }

        let whole = (&reach.cursor, &listing.next_cursor) == (&None, &None)
            && listing.groups.iter().all(|group| group.page.matches.next_cursor.is_none());
        if whole && listing.counts.is_none() {
            listing.counts = Some(counts_of(&listing.groups));
        }
        Ok(listing)
    }

    /// Every match, to be changed together. So there may be no more of them than one undo takes.
    pub async fn all_matches(&self, actor: &Actor, filter: &TicketFilter) -> Result<Vec<TicketRow>> {
        let mut reader = self.reader(actor).await?;
        let mut selection = reader.select(filter).await?;
        reader.narrow(&mut selection).await?;
        let matches = reader.top(&selection, None, MOST_UNDONE).await?;
        let too_many = || {
            Refusal::over_limit(format!("More than {MOST_UNDONE} tickets match. Narrow the filter to select them all."))
        };
        matches.next_cursor.map_or(Ok(matches.items), |_| Err(too_many().into()))
    }
}

impl Reader {
    async fn fill_list(&mut self, listing: &mut Listing, whole: Selection, reach: &Reach) -> Result<()> {
        let resume = reach.cursor.as_deref().map(|given| given.split_once(IN_GROUP).unwrap_or((given, "")));
        let mut parts = self.parts(whole, listing.grouping, resume.map(|(_, value)| value)).await?;
        let mut cursor = resume.map(|(within, _)| within.to_owned());
        if let Some((_, value)) = resume {
            let gone = || Refusal::invalid("The cursor's group has left the list. Start again.");
            parts.drain(..parts.iter().position(|part| part.value == value).ok_or_else(gone)?);
        }
        let mut room = reach.rows;
        for Part { value, name, selection } in parts {
            let folded = reach.folded.contains(&value);
            let matches = self.top(&selection, cursor.take(), if folded { 1 } else { room.max(1) }).await?;
            if matches.items.is_empty() {
                continue;
            }
            if room == 0 {
                listing.next_cursor = Some(format!("{IN_GROUP}{value}"));
                break;
            }
            if !folded {
                room -= matches.items.len();
                listing.next_cursor = matches.next_cursor.as_ref().map(|within| format!("{within}{IN_GROUP}{value}"));
            }
            listing.groups.push(Group { value, name, page: TreePage { matches, ancestors: Vec::new() } });
            if listing.next_cursor.is_some() {
                break;
            }
        }
        if listing.layout == Layout::Tree {
            self.add_ancestors(listing.groups.iter_mut().map(|group| &mut group.page).collect()).await?;
        }
        Ok(())
    }

    async fn fill_board(&mut self, board: &mut Listing, whole: Selection, reach: &Reach) -> Result<()> {
        let mut moved = Vec::new();
        if !reach.moved.is_empty() {
            let mut selection = whole.clone();
            self.resolve_search(&mut selection).await?;
            let ids = self.db.dialect().ids(&reach.moved);
            selection.keep(
                self.db.numbers(sql!("SELECT number FROM ? it CROSS JOIN @tickets WHERE id = column1", ids)).await?,
            );
            moved = self.top(&selection, None, Reach::MOST_MOVED).await?.items;
        }
        let mut columns = self.parts(whole, Grouping::Status, None).await?;
        for &status in Status::ALL {
            let Some(place) = columns.iter().position(|column| column.value == status.as_str()) else { continue };
            let Part { value, name, selection } = columns.swap_remove(place);
            let scrolled = reach.columns.iter().filter(|&&(column, _)| column == status).map(|&(_, rows)| rows);
            let mut matches = self.top(&selection, None, scrolled.fold(reach.rows, usize::max)).await?;
            moved.retain(|ticket| matches.items.iter().all(|row| row.id != ticket.id));
            matches.items.extend(moved.extract_if(.., |ticket| ticket.status == status));
            board.groups.push(Group { value, name, page: TreePage { matches, ancestors: Vec::new() } });
        }

        let cards: Vec<_> = board.groups.iter().flat_map(|group| &group.page.matches.items).map(|it| it.id).collect();
        for assignment in
            self.assignments_where(sql!("ticket_id IN ? AND finished_at IS NULL", cards.as_slice())).await?
        {
            let update = assignment.last_update.map(|update| limits::headline(&update.message));
            let (agent, status) = (assignment.agent, assignment.status);
            board.work.extend(assignment.ticket_id.map(|ticket| Work { ticket, agent, status, update }));
        }
        Ok(())
    }

    /// The first `rows` after the cursor, which may be more than a page holds.
    async fn top(&mut self, selection: &Selection, cursor: Option<String>, rows: usize) -> Result<Page<TicketRow>> {
        let mut top = Page { items: Vec::new(), next_cursor: cursor };
        loop {
            let limit = Some(((rows - top.items.len()) as u32).min(limits::PAGE_SIZE));
            let page = self.selected(selection, &Paging { limit, cursor: top.next_cursor }).await?;
            top.items.extend(page.items);
            top.next_cursor = page.next_cursor;
            if top.items.len() == rows || top.next_cursor.is_none() {
                // A ticket that changed between two pages could be on both.
                let mut seen = std::collections::HashSet::new();
                top.items.retain(|row| seen.insert(row.id));
                return Ok(top);
            }
        }
    }
}
