//! Matches the people whom a file or another tracker names to members, now or when they join.

use std::collections::{BTreeMap, HashMap};

use baton_domain::{
    collaborators::CollaboratorRole,
    ids::{PrincipalId, ProjectId, WorkspaceId},
    import::{ImportedCollaborator, Imprint, name_in_files},
    members::{Actor, Member, Principal, Via},
    projects::{EditProject, ProjectPatch},
    tickets::{Fields, Ticket},
};
use uuid::Uuid;

use crate::{
    Error, Result,
    command::Handle,
    command::{Reader, Writer},
};

pub(super) const LEAD: &str = "lead";
const NAMED: &str = "named";

pub(crate) struct People {
    workspace: WorkspaceId,
    members: HashMap<String, Principal>,
    /// How files name each of them.
    names: HashMap<PrincipalId, String>,
    /// The rows of `awaited_people` to add.
    awaited: BTreeMap<(String, Uuid), &'static str>,
}

impl People {
    /// The member, or else the text itself.
    pub fn find(&mut self, text: Option<&str>) -> (Option<Principal>, Option<String>) {
        // A bare name is not enough to match anyone by.
        let Some(name) = text.filter(|text| text.contains('@')).map(str::to_lowercase) else {
            return (None, text.map(str::to_owned));
        };
        if let Some(member) = self.members.get(&name) {
            return (Some(member.clone()), None);
        }
        self.awaited.insert((name, self.workspace.into()), NAMED);
        (None, text.map(str::to_owned))
    }

    pub(super) fn member(&self, name: &str) -> Option<&Principal> {
        self.members.get(&name.to_lowercase())
    }

    pub(super) fn imprint(&self, fields: &Fields) -> Imprint {
        let member = fields.assignee.as_ref().map(|it| self.names.get(&it.id).unwrap_or(&it.name));
        Imprint::of(fields, member.or(fields.external_assignee.as_ref()).map(String::as_str))
    }

    pub(super) fn await_as_lead(&mut self, person: &str, project: ProjectId) {
        self.awaited.insert((person.to_lowercase(), project.into()), LEAD);
    }
}

impl Reader {
    pub async fn people(&mut self) -> Result<People> {
        let members = self.members_where(sql!("TRUE")).await?;
        let names = members.iter().map(|it| (it.id, name_in_files(it))).collect();
        let members = members.iter().map(|it| (name_in_files(it).to_lowercase(), it.principal())).collect();
        Ok(People { workspace: self.workspace, members, names, awaited: BTreeMap::new() })
    }
}

impl Writer {
    pub async fn remember_awaited(&mut self, people: People) -> Result<()> {
        let mut rows = Vec::new();
        for ((person, subject), role) in people.awaited {
            rows.push(columns! { workspace_id: self.workspace, person: person, subject_id: subject, role: role });
        }
        self.db.insert_all("awaited_people", rows, "ON CONFLICT DO NOTHING").await
    }

    pub(super) async fn add_collaborators(
        &mut self,
        ticket: &Ticket,
        collaborators: &[ImportedCollaborator],
        people: &mut People,
    ) -> Result<()> {
        for collaborator in collaborators {
            match people.find(Some(&collaborator.person)) {
                (Some(member), _) => self.restore_role(ticket, &member, collaborator.role).await?,
                (None, _) => {
                    let key = (collaborator.person.to_lowercase(), ticket.id.into());
                    people.awaited.insert(key, collaborator.role.as_str());
                }
            }
        }
        Ok(())
    }

    /// Gives someone who has just joined the tickets, comments and roles that imports have named them in.
    pub async fn welcome_awaited(&mut self, member: &Member) -> Result<()> {
        let (name, principal) = (name_in_files(member).to_lowercase(), member.principal());
        let take = sql!(
            "DELETE FROM awaited_people WHERE workspace_id = ? AND person = ? RETURNING subject_id, role",
            self.workspace,
            name
        );
        let awaited: Vec<(Uuid, String)> = self.db.all(take).await?;
        let importer = Actor::system(self.actor.workspace.clone(), Via::Import);
        let mut baton = self.acting_as(importer);
        for (subject, role) in awaited {
            match (role.as_str(), role.parse::<CollaboratorRole>()) {
                (_, Ok(role)) => {
                    if let Some(ticket) = baton.ticket_where(sql!("t.id = ?", subject)).await? {
                        baton.restore_role(&ticket, &principal, role).await?;
                    }
                }
                (LEAD, _) => baton.lead_if_leaderless(subject.into(), &principal).await?,
                _ => baton.claim_texts_naming(&name, &principal).await?,
            }
        }
        Ok(())
    }

    async fn lead_if_leaderless(&mut self, project: ProjectId, lead: &Principal) -> Result<()> {
        if Error::unless_refused(self.project(&project.into()).await)?.is_some_and(|it| it.lead.is_none()) {
            let patch = ProjectPatch { lead: Some(Some(lead.id.into())), ..ProjectPatch::default() };
            EditProject { project: project.into(), patch }.handle(self).await?;
        }
        Ok(())
    }

    async fn claim_texts_naming(&mut self, name: &str, principal: &Principal) -> Result<()> {
        let is_named = |text: &Option<String>| text.as_ref().is_some_and(|text| text.to_lowercase() == name);
        for id in
            self.ticket_ids_where(sql!("? IN (LOWER(t.external_assignee), LOWER(t.external_creator))", name)).await?
        {
            let before = self.ticket_even_in_trash(&id.into()).await?;
            let mut after = before.clone();
            if is_named(&before.external_assignee) {
                after.set_assignee(Some(principal.clone()));
            }
            if is_named(&before.external_creator) {
                (after.created_by, after.external_creator) = (Some(principal.clone()), None);
            }
            self.update_ticket(&before, after).await?;
        }
        let author = columns! { author_id: principal.id, author_name: principal.name }.assignments();
        let update = sql!(
            "UPDATE messages SET ? WHERE workspace_id = ? AND author_id IS NULL AND LOWER(author_name) = ?",
            author,
            self.workspace,
            name
        );
        self.db.execute(update).await.map(drop)
    }
}
