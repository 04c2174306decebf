//! Who is in a project.

use baton_domain::ids::{ProjectId, ProjectRef};
use baton_domain::members::{Member, PrincipalKind};
use baton_domain::projects::{AddProjectMember, Project, RemoveProjectMember};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Failure;
use crate::members::{choice, name_tag};
use crate::settings::role_label;
use crate::ui::{Choices, Confirm, Icon, Picker, Section, Table, use_path_part};
use crate::workspace::{Loaded, use_frame, use_workspace};

#[server(prefix = "/fn", endpoint = "project_members", input = Json)]
async fn read_members(slug: String, project: ProjectRef) -> Result<(Project, Vec<Member>), Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(futures::try_join!(baton.project(&actor, &project), baton.project_members(&actor, &project))?)
}

#[component]
pub fn MembersTab() -> impl IntoView {
    let name = use_path_part("project");
    view! { <Loaded follows=|_| vec![] key=move || ProjectRef::from(name.get()) read=read_members children=content /> }
}

fn content(data: Signal<(Project, Vec<Member>)>) -> AnyView {
    let (workspace, frame, id) = (use_workspace(), use_frame(), data.read_untracked().0.id);
    let is_keeper = Memo::new(move |_| data.read().0.is_kept_by(workspace.author(), frame.read().role));
    let outsiders = Choices::among("Choose a person or an agent", move || {
        let add = move |member: &Member| {
            choice(member, move |who| workspace.send(AddProjectMember { project: id.into(), principal: who.id.into() }))
        };
        frame
            .read()
            .members
            .iter()
            .filter(|it| data.read().1.iter().all(|member| member.id != it.id))
            .map(add)
            .collect()
    });
    let text =
        "Guests see only the projects that they are in. A private project is for its members, admins and owners.";
    view! {
        <div class="page-column">
            <Section title="Members" text>
                <Table
                    columns=&["Name", "Role"]
                    empty="Nobody has been added."
                    items=Signal::derive(move || data.read().1.clone())
                    key={|it: &Member| (it.id, it.role, it.name.clone())}
                    row=move |member| row(member, id, is_keeper)
                />
                <div hidden=move || !is_keeper.get()>
                    <Picker class="button" label="Add member" choices=outsiders>
                        {Icon::Plus.view()}
                        "Add member"
                    </Picker>
                </div>
            </Section>
        </div>
    }
    .into_any()
}

fn row(member: Member, project: ProjectId, is_keeper: Memo<bool>) -> AnyView {
    let (workspace, id, is_me) = (use_workspace(), member.id, use_frame().read_untracked().is_me(&member));
    let confirmed = move || workspace.send(RemoveProjectMember { project: project.into(), principal: id.into() });
    let (verb, object) = if is_me { ("Leave", "the project") } else { ("Remove", member.name.as_str()) };
    view! {
        <tr>
            <td class="grow">{name_tag(&member.principal())}</td>
            <td>{(member.kind == PrincipalKind::Human).then(|| role_label(member.role))}</td>
            <td class="end">
                <span hidden=move || !is_me && !is_keeper.get()>
                    <Confirm
                        verb
                        object
                        consequence="Whoever sees the project only as its member loses it at once."
                        confirmed
                    />
                </span>
            </td>
        </tr>
    }
    .into_any()
}
