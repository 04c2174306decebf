//! What a view can be narrowed by, and the picker that offers all of it: several values, "is not", and days.

use baton_domain::iterations::Cadence;
use baton_domain::schedule::{typed_day, typed_past_day};
use baton_domain::tickets::{AnyOf, Priority, Status, TicketFilter};
use jiff::civil::Date;
use leptos::prelude::*;

use crate::ui::{
    Choice, Choices, Clock, Filters, Icon, Listing, Pairs, Picker, day, labels_of, pairs, ranked, use_clock,
    use_filters,
};
use crate::workspace::{Frame, use_frame};
use crate::{members, projects};

pub struct Criterion {
    /// Its parameter.
    pub name: &'static str,
    pub label: &'static str,
    /// Whether the bar has a field for it.
    pub has_select: bool,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    /// With the parameter that leaves them out.
    Several(&'static str, fn(&Frame) -> Pairs),
    /// What true and false are called.
    Flag([&'static str; 2]),
    /// The usual ranges, and how a typed day is read.
    Days(&'static [(&'static str, &'static str)], fn(&str, Date) -> Option<Date>),
}

const PAST: &[(&str, &str)] = &[
    ("today", "Today"),
    ("-7d..", "In the last 7 days"),
    ("-30d..", "In the last 30 days"),
    ("..-31d", "Over 30 days ago"),
];
const DUE: &[(&str, &str)] = &[
    ("..-1d", "Before today"),
    ("today", "Today"),
    ("today..7d", "In the next 7 days"),
    ("today..30d", "In the next 30 days"),
    (TicketFilter::NONE, "Never"),
];

const fn criterion(name: &'static str, label: &'static str, has_select: bool, kind: Kind) -> Criterion {
    Criterion { name, label, has_select, kind }
}

pub static CRITERIA: [Criterion; 12] = [
    criterion("status", "Status", true, Kind::Several("not_status", statuses)),
    criterion("priority", "Priority", true, Kind::Several("not_priority", priorities)),
    criterion("assignee", "Assignee", true, Kind::Several("not_assignee", assignees)),
    criterion("label", "Label", true, Kind::Several("not_label", labels)),
    criterion("project", "Project", true, Kind::Several("not_project", projects)),
    criterion("iteration", "Iteration", false, Kind::Several("not_iteration", iterations)),
    criterion("ready", "Readiness", false, Kind::Flag(["Ready", "Not ready"])),
    criterion("blocked", "Blockers", false, Kind::Flag(["Has blockers", "No blockers"])),
    criterion("due", "Due", false, Kind::Days(DUE, typed_day)),
    criterion("created", "Created", false, Kind::Days(PAST, typed_past_day)),
    criterion("updated", "Updated", false, Kind::Days(PAST, typed_past_day)),
    criterion("finished", "Finished", false, Kind::Days(PAST, typed_past_day)),
];

fn statuses(_: &Frame) -> Pairs {
    pairs(Status::ALL.iter().map(|status| (status.as_str(), status.label())))
}

fn priorities(_: &Frame) -> Pairs {
    pairs(Priority::ALL.iter().map(|priority| (priority.as_str(), priority.label())))
}

fn assignees(frame: &Frame) -> Pairs {
    let present = members::select_pairs(&[("me", "Me"), (TicketFilter::NONE, "Unassigned")], &frame.members);
    let outsiders = frame
        .outsiders
        .iter()
        .map(|name| (format!("{}{name}", TicketFilter::OUTSIDER), format!("{name} (not a member)")));
    present.into_iter().chain(members::former_pairs(frame.former.iter())).chain(outsiders).collect()
}

fn labels(frame: &Frame) -> Pairs {
    pairs(frame.labels.iter().map(|label| (&*label.name, &*label.name)))
}

fn projects(frame: &Frame) -> Pairs {
    [pairs([(TicketFilter::NONE, "No project")]), projects::select_pairs(frame)].concat()
}

fn iterations(frame: &Frame) -> Pairs {
    let words =
        pairs([(Cadence::CURRENT, "The current one"), (Cadence::NEXT, "The next one"), (TicketFilter::NONE, "None")]);
    words.into_iter().chain(frame.iterations.iter().map(|it| (it.id.to_string(), it.name.clone()))).collect()
}

impl Criterion {
    pub fn values(&self, frame: &Frame) -> Pairs {
        match self.kind {
            Kind::Several(_, values) if self.name == "status" => {
                let unfinished = AnyOf(Status::ALL.iter().filter(|status| !status.is_terminal()).collect());
                [pairs([(&*unfinished.to_string(), "Unfinished")]), values(frame)].concat()
            }
            Kind::Several(_, values) => values(frame),
            Kind::Flag(words) => pairs(["true", "false"].into_iter().zip(words)),
            Kind::Days(ranges, _) => pairs(ranges.iter().copied()),
        }
    }

    fn choices(&'static self, filters: Filters, frame: ReadSignal<Frame>, clock: Clock) -> Vec<Choice> {
        let Self { name, label, .. } = *self;
        let set = move |(value, text): (String, String)| Choice::new(text, move || filters.set(name, &value));
        match self.kind {
            Kind::Several(not, values) => [(name, "is"), (not, "is not")]
                .map(|(name, verb)| {
                    Choice::leading_to(format!("{label} {verb}…"), filters.several(name, move || values(&frame.read())))
                })
                .into(),
            Kind::Flag(_) => self.values(&frame.read()).into_iter().map(set).collect(),
            Kind::Days(_, read) => {
                let days =
                    Choices::searched("Pick, or type a day like jan 4, or two with “to” between", move |typed| {
                        Signal::derive(move || {
                            let (typed, usual) = (typed.read(), self.values(&frame.read()));
                            let usual = ranked(usual.into_iter().map(set).collect(), &typed).into_iter();
                            Listing::Ready(
                                usual
                                    .chain(ranges_from(&typed, &|text| read(text, clock.today())).into_iter().map(set))
                                    .collect(),
                            )
                        })
                    });
                vec![Choice::leading_to(format!("{label}…"), days)]
            }
        }
    }

    /// Each of its parameters that has no field, with what a value of it says.
    fn chips(&self, filters: Filters, frame: &Frame) -> Vec<AnyView> {
        let Self { name, label, .. } = *self;
        let leads = match self.kind {
            Kind::Several(not, _) if self.has_select => vec![(not, format!("{label} is not "))],
            Kind::Several(not, _) => vec![(name, format!("{label}: ")), (not, format!("{label} is not "))],
            Kind::Flag(_) => vec![(name, String::new())],
            Kind::Days(..) => vec![(name, format!("{label}: "))],
        };
        let chip = |(name, lead): (_, String)| {
            let value: String = filters.query.text(name)?;
            let in_words = |part: &str| part.parse().map_or_else(|_| part.to_owned(), day);
            let text = labels_of(&value, &self.values(frame));
            let text = match self.kind {
                Kind::Days(..) => text.split("..").map(in_words).collect::<Vec<_>>().join(" … "),
                _ => text,
            };
            Some(filters.chip(name, lead + &text))
        };
        leads.into_iter().filter_map(chip).collect()
    }
}

fn ranges_from(typed: &str, read: &dyn Fn(&str) -> Option<Date>) -> Pairs {
    if let Some((first, last)) = typed.split_once(" to ") {
        let both = read(first).zip(read(last)).map(|(one, other)| (one.min(other), one.max(other)));
        return both
            .map(|(first, last)| (format!("{first}..{last}"), format!("{} to {}", day(first), day(last))))
            .into_iter()
            .collect();
    }
    let Some(date) = read(typed) else { return Vec::new() };
    let ranges =
        [(format!("{date}"), "On"), (format!("{date}.."), "On or after"), (format!("..{date}"), "On or before")];
    ranges.map(|(range, word)| (range, format!("{word} {}", day(date)))).into()
}

/// The picker's button, and a chip for each filter that is set and has no field.
pub fn more_filters(offered: Vec<&'static Criterion>) -> AnyView {
    let (frame, filters, clock, mut all) = (use_frame(), use_filters(), use_clock(), offered.clone());
    all.sort_by_key(|it| it.has_select);
    let choices =
        Choices::among("Filter by", move || all.iter().flat_map(|it| it.choices(filters, frame, clock)).collect());
    view! {
        <Picker class="filter" label="More filters" choices>
            {Icon::Filter.view()}
            "More"
        </Picker>
        {move || offered.iter().flat_map(|it| it.chips(filters, &frame.read())).collect_view()}
    }
    .into_any()
}
