//! What identifies each row of a sheet, and how rows name one another.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use baton_domain::import::{ColumnUse, ImportedRelation, short_digest};
use baton_domain::links::RelationKind;
use regex::Regex;

use super::table::{Column, Row, Table, items, plain};
use super::{pattern, words};

const LINKS: [(RelationKind, ColumnUse); 4] = [
    (RelationKind::BlockedBy, ColumnUse::BlockedBy),
    (RelationKind::Blocking, ColumnUse::Blocks),
    (RelationKind::RelatedTo, ColumnUse::RelatedTo),
    (RelationKind::DuplicateOf, ColumnUse::DuplicateOf),
];
/// Azure DevOps indents a tree by putting each level's titles in a column of its own.
const MOST_LEVELS: usize = 20;

/// Redmine's "Blocked by #7" and "Feature #7: Title", and Asana's "Title (ID: 7)".
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([^#]*)#([0-9]+)|\((?:ID: ?)?([0-9]+)\)$"));

pub struct Identity {
    pub key: String,
    pub by_title: String,
    /// Jira's numeric id or, without a key, a digest of its project and the titles down to its own.
    pub alias: Option<String>,
    /// The key of the row that it is indented under.
    above: Option<String>,
}

pub struct Links {
    /// The titles, by their depth in the tree.
    levels: Vec<Column>,
    parents: Column,
    links: [(RelationKind, Column); 4],
    /// By the row's number.
    rows: HashMap<usize, Identity>,
    /// The key that each key, id or title stands for.
    keys: HashMap<String, String>,
    own: HashSet<String>,
}

impl Links {
    pub fn of(table: &Table) -> Self {
        let deeper = (2..=MOST_LEVELS).filter(|_| table.has("title1")).map(|it| table.take(&[&format!("title{it}")]));
        let mut links = Self {
            levels: [table.column(ColumnUse::Title)].into_iter().chain(deeper).collect(),
            parents: table.column(ColumnUse::Parent),
            links: LINKS.map(|(kind, column)| (kind, table.column(column))),
            rows: HashMap::new(),
            keys: HashMap::new(),
            own: HashSet::new(),
        };
        links.name_rows(table);
        links
    }

    /// With its level.
    fn title<'a>(&self, row: &'a Row) -> Option<(usize, &'a str)> {
        self.levels.iter().enumerate().find_map(|(level, column)| Some((level, row.get(column)?)))
    }

    /// Its title, and what it is known by. Nothing if it has no title.
    pub fn identity<'a>(&self, row: &'a Row) -> Option<(&'a str, &Identity)> {
        Some((self.title(row)?.1, self.rows.get(&row.number)?))
    }

    /// A bare number, or no id at all, would mean another ticket in another file, so then the title is part of the key.
    fn name_rows(&mut self, table: &Table) {
        let (keys, ids) = (table.column(ColumnUse::Key), table.take(&["issueid"]));
        let (mut namesakes, mut branch) = (HashMap::<_, usize>::new(), Vec::<(usize, String, String)>::new());
        let (projects, mut siblings) = (table.column(ColumnUse::Project), HashMap::<_, usize>::new());
        let (tidy, mut titles) = (|key: String| key.replace('\n', " ").trim().to_owned(), Vec::new());
        for row in table.rows() {
            let (given, (level, title)) = (row.get(&keys), self.title(&row).unwrap_or_default());
            let short = format!("{title:.100}");
            let count = namesakes.entry((short.clone(), given.is_some())).and_modify(|count| *count += 1).or_insert(1);
            let by_title = tidy(if *count == 1 { short.clone() } else { format!("{short} ({count})") });
            let key = match given {
                Some(given) if given.contains(char::is_alphabetic) => tidy(given.to_owned()),
                Some(number) => tidy(format!("{number} {short}")),
                None => by_title.clone(),
            };
            for name in given.into_iter().chain(row.get(&ids)) {
                self.keys.entry(name.to_owned()).or_insert_with(|| key.clone());
            }
            titles.push((title.to_owned(), key.clone()));
            branch.truncate(branch.partition_point(|&(depth, ..)| depth < level));
            let (above, place_above) = branch.last().map(|(_, key, place)| (key.clone(), place.clone())).unzip();
            let within = [row.text(&projects), row.text(&self.parents), place_above];
            let place = short_digest(&(within.iter().flatten().cloned().collect::<Vec<_>>().join("\n") + "\n" + title));
            branch.push((level, key.clone(), place.clone()));
            let place = given.is_none().then(|| {
                format!("{place} {}", siblings.entry(place.clone()).and_modify(|count| *count += 1).or_insert(1))
            });
            let alias = row.text(&ids).filter(|id| Some(&**id) != given).or(place);
            self.rows.insert(row.number, Identity { key, by_title, alias, above });
        }
        for (title, key) in titles {
            self.own.insert(key.clone());
            self.keys.entry(title).or_insert(key);
        }
    }

    pub fn is_key(&self, text: &str) -> bool {
        self.own.contains(text)
    }

    pub fn relations(&self, row: &Row) -> Vec<ImportedRelation> {
        let named = row.all(&self.parents).find(|name| !words::is_nothing(name));
        let parent = named.map(|name| self.relation(RelationKind::SubIssueOf, name).target);
        let parent = parent.or_else(|| self.rows.get(&row.number)?.above.clone());
        let mut relations =
            Vec::from_iter(parent.map(|target| ImportedRelation { kind: RelationKind::SubIssueOf, target }));
        for (kind, column) in &self.links {
            let names = row.all(column).flat_map(|cell| self.names_in(cell)).filter(|name| !words::is_nothing(name));
            relations.extend(names.map(|name| self.relation(*kind, name)));
        }
        relations
    }

    /// A title may hold a comma, and ids may have only spaces between them.
    fn names_in<'a>(&self, cell: &'a str) -> Vec<&'a str> {
        let spaced = || cell.split(|c: char| c.is_whitespace() || ",;|[]".contains(c)).filter(|name| !name.is_empty());
        match () {
            () if self.keys.contains_key(cell) => vec![cell],
            () if spaced().all(|name| self.keys.contains_key(name.trim_start_matches('#'))) => spaced().collect(),
            () => items(cell).collect(),
        }
    }

    fn relation(&self, kind: RelationKind, name: &str) -> ImportedRelation {
        let key_of = |name: &str| self.keys.get(name).or_else(|| self.keys.get(name.trim_start_matches('#'))).cloned();
        if let Some(target) = key_of(name) {
            return ImportedRelation { kind, target };
        }
        let numbered = NUMBERED.captures(name);
        let part = |index| numbered.as_ref().and_then(|found| found.get(index)).map(|part| part.as_str());
        let kind = match (kind, &*plain(part(1).and_then(|verb| verb.split('(').next()).unwrap_or_default())) {
            (RelationKind::RelatedTo, "blocks" | "precedes") => RelationKind::Blocking,
            (RelationKind::RelatedTo, "blockedby" | "follows") => RelationKind::BlockedBy,
            (RelationKind::RelatedTo, "isduplicateof" | "duplicates") => RelationKind::DuplicateOf,
            (RelationKind::RelatedTo, "hasduplicate" | "duplicatedby") => RelationKind::DuplicatedBy,
            _ => kind,
        };
        ImportedRelation { kind, target: part(2).or(part(3)).and_then(key_of).unwrap_or_else(|| name.to_owned()) }
    }
}
