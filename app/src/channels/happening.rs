//! An event in a timeline.

use baton_domain::channels::Artifact;
use baton_domain::ids::AssignmentId;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::audit::{Sentence, Told, changes, past_link};
use crate::ui::{Icon, Time};
use crate::workspace::use_workspace;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Happening {
    pub(super) told: Told,
    /// The run whose log has more on it.
    pub(super) run: Option<AssignmentId>,
    class: String,
    artifact: Option<Artifact>,
}

impl Happening {
    #[cfg(feature = "ssr")]
    pub(super) fn of(event: &baton_domain::audit::Event, names_tickets: bool) -> Self {
        use baton_domain::audit::{EventKind::*, Field, Phrase, Replay};
        use baton_domain::delegation::dollars;

        let phrases = match event.kind {
            ArtifactPublished => vec![Phrase::Words("shared a file".into())],
            UsageReported => {
                let tokens = event.after::<i64>(Field::Tokens).map(|tokens| format!("{tokens} tokens"));
                let totals: Vec<_> = event.after(Field::CostCents).map(dollars).into_iter().chain(tokens).collect();
                vec![Phrase::Words("reported usage, which now comes to".into()), Phrase::Value(totals.join(" and "))]
            }
            _ if names_tickets && event.ticket.is_some() && Replay::KINDS.contains(&event.kind) => event.sentence(),
            _ => event.sentence_in_place(),
        };
        let class = match event.kind {
            kind if kind.is_refusal() => "change refusal",
            AssignmentEscalated | HandoffOverdue | HandoffDeadlineReached | ReceiptRejected | ChangesRequested => {
                "change warning"
            }
            AssignmentFailed | AssignmentTimedOut | HandoffFailed | BudgetStopped => "change error",
            _ => "change",
        };
        Self {
            told: Told::new(event, phrases),
            run: event.assignment_id.filter(|_| matches!(event.kind, AssignmentCreated | AssignmentUpdated)),
            class: class.to_owned(),
            artifact: event.after(Field::Artifact),
        }
    }

    pub(super) fn view(self, link: Option<AnyView>) -> AnyView {
        let Self { told, class, artifact, .. } = self;
        let (at, avatar, past, (button, diff)) = (told.at, told.avatar(), past_link(&told), changes(&told));
        view! {
            <li class=class>
                {avatar} <Sentence told>" · " <Time at /> {past} {button} {link} {artifact.map(download)}</Sentence>
                {diff}
            </li>
        }
        .into_any()
    }
}

fn download(artifact: Artifact) -> AnyView {
    let delete = crate::tickets::delete_file_button(&artifact);
    let Artifact { id, filename, size_bytes, .. } = artifact;
    let size = match size_bytes {
        ..1_000 => format!("{size_bytes} B"),
        1_000..1_000_000 => format!("{} kB", size_bytes / 1_000),
        _ => format!("{}.{} MB", size_bytes / 1_000_000, size_bytes / 100_000 % 10),
    };
    view! {
        <a class="artifact" href=use_workspace().url(&format!("artifacts/{id}")) rel="external" download="">
            {Icon::File.view()}
            <span class="truncate">{filename}</span>
            <span class="meta">{size}</span>
        </a>
        {delete}
    }
    .into_any()
}
