//! The settings of a view. They are written as a URL's query, in a page's address and in a saved view alike.

use std::{fmt, str::FromStr};

use crate::{
    Refusal,
    live::Topic,
    tickets::{Sort, TicketFilter},
};

vocabulary! {
    #[derive(Default)]
    pub enum Layout("layout") {
        #[default]
        Tree = "tree",
        List = "list",
        Board = "board",
    }
}

vocabulary! {
    #[derive(Default)]
    pub enum Grouping("grouping") {
        #[default]
        None = "none",
        Status = "status",
        Priority = "priority",
        Assignee = "assignee",
        Project = "project",
        /// A ticket is in the group of each of its labels.
        Label = "label",
    }
}

vocabulary! {
    /// What the counts of a view's groups add up.
    #[derive(Default)]
    pub enum Measure("measure") {
        #[default]
        Tickets = "tickets",
        /// Estimates, without those of cancelled tickets, or of parents that have estimates below them.
        Points = "points",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ViewSettings {
    pub filter: TicketFilter,
    pub layout: Layout,
    pub group: Grouping,
}

impl ViewSettings {
    /// A board's columns are the statuses, whatever `group` says.
    pub fn grouping(&self) -> Grouping {
        if self.layout == Layout::Board { Grouping::Status } else { self.group }
    }

    /// With nothing to narrow or part it, a tree starts from its roots.
    pub fn lists_roots(&self) -> bool {
        self.layout == Layout::Tree && self.group == Grouping::None && self.filter.is_empty()
    }

    /// A search also looks at comments, and a board shows who is at work.
    pub fn follows(&self) -> Vec<Topic> {
        let topics = [
            (Topic::Rows, true),
            (Topic::Log, self.filter.q.is_some()),
            (Topic::Work, self.layout == Layout::Board),
            (Topic::Ages, self.filter.sort == Some(Sort::Updated) || self.filter.updated.is_some()),
        ];
        topics.into_iter().filter_map(|(topic, wanted)| wanted.then_some(topic)).collect()
    }
}

/// Lists the filter's fields once, in the order in which they are written.
macro_rules! parameters {
    ($($name:ident),+) => {
        impl ViewSettings {
            /// The parameters that narrow a view.
            pub const FILTERS: &[&str] = &[$(stringify!($name)),+];
            pub const NAMES: &[&str] = &[$(stringify!($name),)+ "group", "sort", "layout"];

            fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
                match name {
                    $(stringify!($name) => self.filter.$name = Some(read(value)?),)+
                    "group" => self.group = read(value)?,
                    "sort" => self.filter.sort = Some(read(value)?),
                    "layout" => self.layout = read(value)?,
                    _ => return Err(format!("A view takes only: {}.", Self::NAMES.join(", "))),
                }
                Ok(())
            }

            /// In the order of [`Self::NAMES`].
            fn values(&self) -> Vec<Option<String>> {
                let Self { filter: TicketFilter { $($name,)+ sort }, layout, group } = self;
                let (group, layout) = (Some(group).filter(|&&it| it != Grouping::None), Some(layout).filter(|&&it| it != Layout::Tree));
                vec![$(written($name.as_ref()),)+ written(group), written(sort.as_ref()), written(layout)]
            }
        }
    };
}

parameters! {
    q, status, priority, assignee, label, project, iteration, not_status, not_priority, not_assignee, not_label,
    not_project, not_iteration, created, updated, due, finished, parent, ready, blocked
}

fn read<T: FromStr<Err: fmt::Display>>(value: &str) -> Result<T, String> {
    value.parse().map_err(|why: T::Err| why.to_string())
}

fn written(value: Option<&impl ToString>) -> Option<String> {
    value.map(ToString::to_string)
}

/// An empty parameter counts as absent.
impl FromStr for ViewSettings {
    type Err = Refusal;

    fn from_str(query: &str) -> Result<Self, Refusal> {
        let mut settings = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.trim().is_empty()) {
            let refuse = |why| Refusal::invalid(format!("The parameter \"{name:.60}\" cannot be used: {why}"));
            settings.set(&name, &value).map_err(refuse)?;
        }
        Ok(settings)
    }
}

/// Leaves out what is at its default.
impl fmt::Display for ViewSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = Self::NAMES.iter().zip(self.values()).filter_map(|(name, value)| Some((name, value?)));
        f.write_str(&form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_have_one_spelling() {
        let all = "q=a+%26+b&status=open%2Cdone&priority=high&assignee=me&label=ui&project=none&iteration=next\
                   &not_label=a%2Cb&created=-7d..&due=2027-01-31..2w&finished=today&parent=A-1&ready=true&blocked=false&group=label&sort=due&layout=board";
        for (given, written) in [(all, all), ("layout=tree&q=&group=none", ""), ("status=WIP", "status=inProgress")] {
            assert_eq!(given.parse::<ViewSettings>().unwrap().to_string(), written);
        }
    }

    #[test]
    fn a_refusal_names_the_parameter() {
        for (query, name) in [("colour=red", "colour"), ("ready=maybe", "ready"), ("q=a&sort=size", "sort")] {
            let refusal = query.parse::<ViewSettings>().unwrap_err();
            assert!(refusal.detail.starts_with(&format!("The parameter \"{name}\"")), "{refusal}");
        }
    }
}
