//! The preview's choices: what a file's columns, statuses, priorities and people are in Baton, and where its tickets go.

use baton_domain::import::{ColumnMapping, ColumnUse, ImportOptions, ImportReport, name_in_files};
use baton_domain::tickets::{Priority, Status};
use leptos::prelude::*;

use crate::ui::{Field, Pairs, counted, options, pairs};
use crate::workspace::Frame;

/// Notes a choice for a name in the file.
type Set = fn(&mut ImportOptions, String, &str);

#[derive(Clone, Copy)]
pub struct Choosing {
    pub chosen: RwSignal<ImportOptions>,
    pub frame: ReadSignal<Frame>,
    /// Asks for a new preview.
    pub changed: Callback<()>,
}

struct Line {
    name: String,
    remark: String,
    value: String,
    /// What it is, if that is not among the choices.
    own: Option<&'static str>,
}

fn line(name: &str, tickets: usize, value: &str) -> Line {
    Line { name: name.to_owned(), remark: counted(tickets as i64, "ticket"), value: value.to_owned(), own: None }
}

fn set_column(chosen: &mut ImportOptions, heading: String, value: &str) {
    chosen.columns.extend(value.parse::<ColumnUse>().ok().map(|it| (heading, it)));
}

impl Choosing {
    fn choose(self, set: Set, name: String, value: &str) {
        set(&mut self.chosen.write(), name, value);
        self.changed.run(());
    }

    pub fn title_column(self, headings: Vec<String>) -> AnyView {
        let choose = move |event| self.choose(set_column, event_target_value(&event), ColumnUse::Title.as_str());
        let offered = [("", "Choose one")].into_iter().chain(headings.iter().map(|it| (&**it, &**it)));
        let offered = options(pairs(offered), "");
        view! {
            <Field label="Title column" hint="None of this file’s headings is known to mean a title.">
                <select class="input" on:change=choose>
                    {offered}
                </select>
            </Field>
        }
        .into_any()
    }

    pub fn all(self, report: &ImportReport) -> AnyView {
        let column = |it: &ColumnMapping| Line {
            name: it.heading.clone(),
            remark: it.example.clone(),
            value: it.read_as.map_or("", ColumnUse::as_str).to_owned(),
            own: Some("As its tracker means it"),
        };
        let frame = self.frame.read_untracked();
        let members = frame.members.iter().map(|it| (name_in_files(it), it.name.clone()));
        let pickable = Status::ALL
            .iter()
            .filter(|&it| Status::PICKABLE.contains(it) || report.statuses.iter().any(|own| own.status == *it));
        let tables = [
            self.table(
                ["Status", "Statuses"],
                report.statuses.iter().map(|it| line(&it.name, it.tickets, it.status.as_str())).collect(),
                pairs(pickable.map(|it| (it.as_str(), it.label()))),
                |chosen, name, value| chosen.statuses.extend(value.parse().ok().map(|it: Status| (name, it))),
            ),
            self.table(
                ["Column", "Columns"],
                report.columns.iter().map(column).collect(),
                ColumnUse::ALL.iter().map(|it| (it.to_string(), it.label())).collect(),
                set_column,
            ),
            self.table(
                ["Priority", "Priorities"],
                report.priorities.iter().map(|it| line(&it.name, it.tickets, it.priority.as_str())).collect(),
                pairs(Priority::ALL.iter().map(|it| (it.as_str(), it.label()))),
                |chosen, name, value| chosen.priorities.extend(value.parse().ok().map(|it: Priority| (name, it))),
            ),
            self.table(
                ["Person", "People"],
                report
                    .people
                    .iter()
                    .map(|it| line(&it.name, it.tickets, it.member.as_deref().unwrap_or_default()))
                    .collect(),
                pairs([("", "Keep the name as text")]).into_iter().chain(members).collect(),
                |chosen, name, value| _ = chosen.people.insert(name, value.to_owned()),
            ),
        ];
        let project = report.project.clone().unwrap_or_default();
        let mut projects = pairs([("", "As the file says")]);
        projects.extend(frame.projects.iter().map(|(it, _)| (it.name.clone(), it.name.clone())));
        projects.extend(projects.iter().all(|(name, _)| *name != project).then(|| (project.clone(), project.clone())));
        let set: Set = |chosen, _, value| chosen.project = Some(value.to_owned());
        let projects = options(projects, project);
        view! {
            <div class="import-mapping">
                <Field label="Into the project">
                    <select
                        class="input"
                        id="project"
                        on:change=move |event| self.choose(set, String::new(), &event_target_value(&event))
                    >
                        {projects}
                    </select>
                </Field>
                {tables}
            </div>
        }
        .into_any()
    }

    fn table(self, [noun, plural]: [&'static str; 2], lines: Vec<Line>, choices: Pairs, set: Set) -> Option<AnyView> {
        let row = |(index, Line { name, remark, value, own })| {
            let (label, text) = (format!("{noun} for {name}"), name.clone());
            let is_odd = choices.iter().all(|(it, _)| *it != value);
            let odd = is_odd.then(|| (value.clone(), own.map_or_else(|| value.clone(), str::to_owned)));
            let offered = options(odd.into_iter().chain(choices.clone()), value);
            view! {
                <tr>
                    <td class="grow truncate">{text} <span class="meta">{remark}</span></td>
                    <td>
                        <select
                            class="input"
                            id=format!("{noun}-{index}")
                            aria-label=label
                            on:change=move |event| self.choose(set, name.clone(), &event_target_value(&event))
                        >
                            {offered}
                        </select>
                    </td>
                </tr>
            }
        };
        let rows: Vec<_> = lines.into_iter().enumerate().map(row).collect();
        (!rows.is_empty()).then(|| {
            view! {
                <div class="card">
                    <table class="table">
                        <thead>
                            <tr>
                                <th>{format!("{plural} in the file")}</th>
                                <th>"In Baton"</th>
                            </tr>
                        </thead>
                        <tbody>{rows}</tbody>
                    </table>
                </div>
            }
            .into_any()
        })
    }
}
