//! A run's transcript. It makes no events, so the page asks for what follows as long as the run goes on.

use std::time::Duration;

use baton_domain::ids::AssignmentId;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::ui::{Each, Markup, every};
use crate::workspace::{Loaded, use_workspace};

const POLL: Duration = Duration::from_secs(1);
/// A run that was stopped has a few last words.
const POLLS_AFTER_END: u32 = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    blocks: Vec<Block>,
    /// The position to read on from. A message that may go on is read again, whole.
    next: i64,
    has_more: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Block {
    /// A later block of the same name takes its place.
    name: String,
    /// The position of its last passage.
    until: i64,
    markup: Markup,
}

#[server(prefix = "/fn", endpoint = "transcript", input = Json)]
async fn read_transcript(
    slug: String,
    assignment: AssignmentId,
    #[server(default)] after: i64,
) -> Result<Stretch, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let paging =
        baton_domain::page::Paging { limit: Some(baton_domain::limits::PAGE_SIZE), cursor: Some(after.to_string()) };
    let page = baton.transcript(&actor, assignment, &paging).await?;
    crate::host::aside(move || Stretch::of(page, after, &actor.workspace)).await
}

#[cfg(feature = "ssr")]
impl Stretch {
    fn of(
        page: baton_domain::page::Page<baton_domain::coding::TranscriptEntry>,
        after: i64,
        workspace: &baton_domain::members::Workspace,
    ) -> Self {
        use baton_domain::coding::{Passage, PassageKind, TranscriptEntry};
        let is_speech = |it: &TranscriptEntry| matches!(it.passage.kind, PassageKind::Message | PassageKind::Thought);
        let mut stretch = Self { blocks: Vec::new(), next: after, has_more: page.next_cursor.is_some() };
        for group in page.items.chunk_by(|one, next| is_speech(one) && one.passage.kind == next.passage.kind) {
            let (first, until) = (&group[0], group[group.len() - 1].position);
            let name = match &first.passage {
                Passage { call: Some(call), .. } => format!("call {}", call.id),
                Passage { kind: PassageKind::Plan, .. } => "plan".into(),
                _ => first.position.to_string(),
            };
            let whole =
                Passage { text: group.iter().map(|it| it.passage.text.as_str()).collect(), ..first.passage.clone() };
            stretch.add(Block { name, until, markup: Markup::of(super::passages::draw(whole, workspace)) });
            let fills_page = stretch.has_more && group.len() == page.items.len();
            stretch.next = if is_speech(first) && !fills_page { first.position - 1 } else { until };
        }
        stretch
    }
}

impl Stretch {
    fn add(&mut self, block: Block) {
        match self.blocks.iter_mut().rfind(|it| it.name == block.name) {
            Some(earlier) => *earlier = block,
            None => self.blocks.push(block),
        }
    }

    fn extend(&mut self, Self { blocks, next, has_more }: Self) {
        blocks.into_iter().for_each(|block| self.add(block));
        (self.next, self.has_more) = (next, has_more);
    }
}

#[component]
pub fn Transcript(run: AssignmentId, is_active: Memo<bool>) -> impl IntoView {
    let children = move |first: Signal<Stretch>| content(run, is_active, first.get_untracked());
    view! { <Loaded follows=|_| vec![] key=move || run read=|slug, run| read_transcript(slug, run, 0) children=children /> }
}

fn content(run: AssignmentId, is_active: Memo<bool>, first: Stretch) -> AnyView {
    let (workspace, shown, is_reading) = (use_workspace(), RwSignal::new(first), StoredValue::new(false));
    let polls_left = StoredValue::new(if is_active.get_untracked() { POLLS_AFTER_END } else { 1 });
    every(POLL, move || {
        if polls_left.get_value() == 0 || is_reading.get_value() || document().hidden() {
            return;
        }
        is_reading.set_value(true);
        let slug = workspace.slug();
        spawn_local(async move {
            while let Some(after) = shown.try_with_untracked(|it| it.next)
                && let Ok(more) = read_transcript(slug.clone(), run, after).await
            {
                let has_more = more.has_more;
                shown.try_update(|it| it.extend(more));
                if !has_more {
                    polls_left.try_update_value(|left| *left -= u32::from(!is_active.get_untracked()));
                    break;
                }
            }
            is_reading.try_set_value(false);
        });
    });
    let draw =
        move |(index, _): (usize, i64)| shown.with_untracked(|it| it.blocks[index].markup.clone()).view("passage");
    let places = move || shown.read().blocks.iter().map(|block| block.until).enumerate().collect::<Vec<_>>();
    view! {
        <section class="activity" aria-label="Transcript" hidden=move || shown.read().blocks.is_empty()>
            <h2>"Transcript"</h2>
            <div class="transcript" class:live=is_active.get_untracked() tabindex="0">
                <div>
                    <Each each=places key=|place| *place children=draw />
                </div>
            </div>
        </section>
    }
    .into_any()
}
