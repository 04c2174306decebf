//! Moving tickets to a project. A second step asks about their sub-tickets, and before anything private is made public.

use baton_domain::projects::ProjectTag;
use leptos::prelude::*;

use super::edit::Move;
use super::editor::{Edit, Editor};
use crate::projects::project_icon;
use crate::ui::{Choice, Choices, Icon, Listing};
use crate::workspace::{Frame, sees_beyond_projects, use_frame};

pub fn projects(editor: Editor) -> Choices {
    Choices::among("Move to project", move || {
        let frame = use_frame().read();
        let none = sees_beyond_projects().then(|| move_to(None, editor, &frame).clearing().lead(|| Icon::Close.view()));
        let projects = frame.open_projects().map(|project| {
            let color = project.color;
            move_to(Some(project), editor, &frame).lead(move || project_icon(color))
        });
        none.into_iter().chain(projects).collect()
    })
}

fn move_to(project: Option<&ProjectTag>, editor: Editor, frame: &Frame) -> Choice {
    let (name, tickets) = (project.map_or("No project", |project| &project.name), editor.tickets());
    let make_public = !frame.is_private(project) && tickets.iter().any(|it| frame.is_private(it.project.as_ref()));
    let choice = |label: &str, with_descendants| {
        let edit = Edit::Project(project.cloned(), Move { with_descendants, make_public });
        Choice::new(label, move || editor.apply(edit.clone()))
    };
    let ask = |prompt, answers: Vec<Choice>| {
        Choice::leading_to(name, Choices::searched(prompt, move |_| Signal::stored(Listing::Ready(answers.clone()))))
    };
    let exposure = "The whole workspace will see it";
    let choice = match (make_public, tickets.iter().any(|it| !it.children.is_empty())) {
        (false, false) => choice(name, false),
        (false, true) => {
            ask("Take the sub-tickets too", vec![choice("With its sub-tickets", true), choice("Without them", false)])
        }
        (true, false) => ask(exposure, vec![choice("Move, and make public", false)]),
        (true, true) => ask(
            exposure,
            vec![choice("Make public, with its sub-tickets", true), choice("Make public, without them", false)],
        ),
    };
    choice.selected(tickets.iter().all(|it| it.project.as_ref() == project))
}
