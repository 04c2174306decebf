//! What every page of a workspace needs: who is looking, and what the pickers and filters offer.

use std::sync::OnceLock;

use baton_domain::Code;
use baton_domain::ids::{PrincipalId, ProjectId};
use baton_domain::iterations::IterationTag;
use baton_domain::labels::Label;
use baton_domain::live::Topic;
use baton_domain::members::{Access, Member, Principal, PrincipalKind, Role, Workspace};
use baton_domain::projects::{Color, ProjectStatus, ProjectTag};
use baton_domain::views::SavedView;
use leptos::context::Provider;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::OpenWorkspace;
use super::first_read::{FirstRead, first_read};
use crate::failure::{Failure, caught, leave_for};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub workspace: Workspace,
    pub me: Option<Principal>,
    pub role: Role,
    /// All of the viewer's workspaces.
    pub workspaces: Vec<Workspace>,
    pub members: Vec<Member>,
    /// Those who have left or were removed.
    pub former: Vec<Principal>,
    /// Assignees whom an import has named, and who are no members.
    pub outsiders: Vec<String>,
    pub projects: Vec<(ProjectTag, ProjectStatus)>,
    private: Vec<ProjectId>,
    pub labels: Vec<Label>,
    /// Those that have not ended, the earliest first.
    pub iterations: Vec<IterationTag>,
    pub views: Vec<SavedView>,
    /// How many items of the inbox call for attention.
    pub unread: i64,
    pub has_passwords: bool,
    last_redaction: Option<i64>,
}

impl Frame {
    pub fn is_me(&self, member: &Member) -> bool {
        self.me.as_ref().is_some_and(|me| me.id == member.id)
    }

    pub fn agents(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.kind == PrincipalKind::Agent)
    }

    pub fn is_private(&self, project: Option<&ProjectTag>) -> bool {
        project.is_some_and(|project| self.private.contains(&project.id))
    }

    /// The projects that tickets can be put in.
    pub fn open_projects(&self) -> impl Iterator<Item = &ProjectTag> {
        self.projects.iter().filter(|(_, status)| *status != ProjectStatus::Archived).map(|(project, _)| project)
    }
}

#[server(prefix = "/fn", endpoint = "frame", input = Json)]
async fn read_frame(slug: String) -> Result<Frame, Failure> {
    let visitor = crate::host::Visitor::current()?;
    let (actor, all) = visitor.actor_among_all(&slug).await?;
    let baton_workflow::Surroundings {
        members,
        former,
        outsiders,
        projects,
        labels,
        iterations,
        views,
        inbox,
        last_redaction,
    } = visitor.host.baton.surroundings(&actor).await?;
    let private = projects.iter().filter(|project| project.is_private()).map(|project| project.id).collect();
    let projects = projects.iter().map(|project| (project.tag(), project.status)).collect();
    Ok(Frame {
        workspace: actor.workspace,
        me: actor.principal,
        role: actor.role,
        workspaces: all.into_iter().map(|actor| actor.workspace).collect(),
        members,
        former,
        outsiders,
        projects,
        private,
        labels,
        iterations,
        views,
        unread: inbox.unread,
        has_passwords: visitor.host.has_passwords,
        last_redaction,
    })
}

/// The frame, which is read alongside the page rather than before it.
#[derive(Clone, Copy)]
pub(super) struct FrameSource {
    workspace: OpenWorkspace,
    first: FirstRead<Result<Frame, Failure>>,
    /// On the server, parts of a page wait for it on different threads, and a stored value panics if two write at once.
    current: StoredValue<OnceLock<ArcRwSignal<Frame>>>,
}

impl FrameSource {
    pub fn new(workspace: OpenWorkspace) -> Self {
        let source = Self {
            workspace,
            first: first_read(caught(read_frame(workspace.slug()))),
            current: StoredValue::default(),
        };
        workspace.live.watch(
            || vec![Topic::Frame],
            move || read_frame(workspace.slug()),
            move |answer| {
                let is_answered = Failure::is_answer(&answer);
                source.update(answer);
                is_answered
            },
        );
        source
    }

    /// Another viewer, or a change to the viewer's access, changes every control on the page, so then the page starts over.
    fn update(self, answer: Result<Frame, Failure>) {
        let Some(current) = self.current.read_value().get().cloned() else { return };
        match answer {
            Ok(frame) if frame == *current.read_untracked() => {}
            Ok(frame)
                if frame.role == current.read_untracked().role
                    && frame.me.as_ref().map(|me| me.id) == self.workspace.author() =>
            {
                if frame.last_redaction != current.read_untracked().last_redaction {
                    self.workspace.live.redactions.update_value(|count| *count += 1);
                    self.workspace.live.refresh();
                }
                current.set(frame);
            }
            Err(failure) if !matches!(failure.code(), Code::Unauthenticated | Code::NotFound) => {}
            Err(_) if self.workspace.is_leaving.get_value() => leave_for("/"),
            _ => _ = location().reload(),
        }
    }

    pub async fn ready(self) -> Result<ArcRwSignal<Frame>, Failure> {
        let first = self.first.await?;
        let begin = || {
            self.workspace.author.set_value(first.me.as_ref().map(|me| me.id));
            ArcRwSignal::new(first)
        };
        Ok(self.current.read_value().get_or_init(begin).clone())
    }
}

/// Shows its children once the frame is there. Only inside this or `Loaded` does [`use_frame`] work.
#[component]
pub fn Framed(children: Children) -> impl IntoView {
    let source = expect_context::<FrameSource>();
    let content = Suspend::new(async move { source.ready().await.ok().map(|frame| with_frame(frame, children)) });
    view! { <Suspense>{content}</Suspense> }.into_any()
}

pub(super) fn with_frame(frame: ArcRwSignal<Frame>, children: Children) -> AnyView {
    untrack(|| view! { <Provider value=frame>{children()}</Provider> }.into_any())
}

pub fn use_frame() -> ReadSignal<Frame> {
    expect_context::<ArcRwSignal<Frame>>().read_only().into()
}

/// To be followed: a renamed label can reach its rows before it reaches the frame.
pub fn color_of_label(name: String) -> impl Fn() -> Option<Color> {
    let frame = use_context::<ArcRwSignal<Frame>>();
    move || frame.as_ref()?.read().labels.iter().find(|label| label.name == name)?.color
}

/// As it is now. A view that asks does not follow it.
pub fn has_left(id: PrincipalId) -> bool {
    use_context::<ArcRwSignal<Frame>>().is_some_and(|frame| frame.read_untracked().former.iter().any(|it| it.id == id))
}

/// The workspace, if the caller is inside one that the viewer may see.
pub fn framed_workspace() -> Option<OpenWorkspace> {
    use_context::<ArcRwSignal<Frame>>().and(use_context())
}

/// As context, shows a part of a page as a viewer would see it.
#[derive(Clone, Copy, PartialEq)]
pub struct Locked(pub bool);

fn role() -> Role {
    expect_context::<ArcRwSignal<Frame>>().read_untracked().role
}

/// Whether to show the controls of commands that need this access.
pub fn may(access: Access) -> bool {
    use_context() != Some(Locked(true)) && role().allows(access)
}

/// Whether to show the controls that change a ticket, or write on it.
pub fn may_edit() -> bool {
    may(Access::Participant)
}

pub fn may_contribute() -> bool {
    may(Access::Contributor)
}

pub fn may_manage() -> bool {
    role().allows(Access::Admin)
}

pub fn sees_beyond_projects() -> bool {
    role().sees_beyond_projects()
}
