//! Matches the people whom a file or another tracker names to members, now or when they join.

use std::collections::{BTreeMap, HashMap};

use baton_domain::{
    audit::Field,
    collaborators::CollaboratorRole,
    ids::{PrincipalId, ProjectId, WorkspaceId},
    import::{ImportedCollaborator, Imprint, name_in_files},
    members::{Actor, Member, Principal, Via},
    projects::{EditProject, ProjectPatch},
    search::fold,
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
    /// By their folded names, the people whom a bare name can mean. One that two have, or that is mapped to nobody, means
    /// neither.
    namesakes: HashMap<String, Option<Principal>>,
    /// An admin who imports sees whom each name was taken for. In a synced tracker anyone can pick any name.
    trusts_names: bool,
    /// The rows of `awaited_people` to add.
    awaited: BTreeMap<(String, Uuid), &'static str>,
}

impl People {
    /// `mapped` is the source's own mapping of people.
    pub(super) fn also_by_name(mut self, mapped: &BTreeMap<String, String>) -> Self {
        let nobody = mapped.iter().filter(|(_, member)| member.is_empty());
        self.namesakes.extend(nobody.map(|(name, _)| (fold(name.trim()), None)));
        Self { trusts_names: true, ..self }
    }

    /// The member, or else the text itself.
    pub fn find(&mut self, text: Option<&str>) -> (Option<Principal>, Option<String>) {
        let Some(text) = text else { return (None, None) };
        if let Some(member) = self.meant_by(text) {
            return (Some(member.clone()), None);
        }
        let is_address = text.contains('@');
        if (is_address || self.trusts_names) && !self.namesakes.contains_key(&fold(text)) {
            let name = if is_address { text.to_lowercase() } else { fold(text) };
            self.awaited.insert((name, self.workspace.into()), NAMED);
        }
        (None, Some(text.to_owned()))
    }

    /// As [`Self::find`]. An author can edit their comment, so a bare name is not enough.
    pub fn find_author(&mut self, text: Option<&str>) -> (Option<Principal>, Option<String>) {
        match text {
            Some(name) if !name.contains('@') => (None, Some(name.to_owned())),
            _ => self.find(text),
        }
    }

    fn meant_by(&self, text: &str) -> Option<&Principal> {
        match self.namesakes.get(&fold(text)).filter(|_| self.trusts_names) {
            Some(None) => None,
            _ if text.contains('@') => self.member(text),
            namesake => namesake?.as_ref(),
        }
    }

    /// How files name the member that this text means.
    pub(super) fn known_as(&self, text: &str) -> Option<String> {
        self.names.get(&self.meant_by(text)?.id).cloned()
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
        let mut namesakes = HashMap::new();
        for member in members.iter().filter(|it| it.is_known_by_name()) {
            namesakes.entry(fold(&member.name)).and_modify(|it| *it = None).or_insert_with(|| Some(member.principal()));
        }
        let members = members.iter().map(|it| (name_in_files(it).to_lowercase(), it.principal())).collect();
        Ok(People {
            workspace: self.workspace,
            members,
            names,
            namesakes,
            trusts_names: false,
            awaited: BTreeMap::new(),
        })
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
        let (address, principal) = (name_in_files(member).to_lowercase(), member.principal());
        let names = [
            Some(address.clone()),
            member.is_known_by_name().then(|| fold(&member.name)).filter(|it| !it.contains('@')),
        ];
        let names: Vec<_> = names.into_iter().flatten().collect();
        let take = sql!(
            "DELETE FROM awaited_people WHERE workspace_id = ? AND person IN ? RETURNING subject_id, role, person",
            self.workspace,
            names.as_slice()
        );
        let awaited: Vec<(Uuid, String, String)> = self.db.all(take).await?;
        let importer = Actor::system(self.actor.workspace.clone(), Via::Import);
        let mut baton = self.acting_as(importer);
        for (subject, role, name) in awaited {
            // Whoever joins chooses their own name, so that earns them no role.
            if name != address && role != NAMED {
                continue;
            }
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

    /// A bare name claims no comment, which they could then edit, and no ticket that is synced or that they cannot see.
    async fn claim_texts_naming(&mut self, name: &str, principal: &Principal) -> Result<()> {
        let all = sql!(
            "SELECT external_assignee FROM @all_tickets WHERE external_assignee IS NOT NULL
             UNION SELECT external_creator FROM @all_tickets WHERE external_creator IS NOT NULL
             UNION SELECT author_name FROM @messages WHERE author_id IS NULL"
        );
        let is_address = name.contains('@');
        let mut spellings: Vec<String> = self.db.all(all).await?;
        spellings.retain(|it| name == if is_address { it.to_lowercase() } else { fold(it) });
        let (texts, scope) = (spellings.as_slice(), self.scope_of(principal.id).await?);
        let unsynced = if is_address { "TRUE" } else { "NOT EXISTS (SELECT 1 FROM ties WHERE ties.ticket_id = t.id)" };
        let named = sql!("(t.external_assignee IN ? OR t.external_creator IN ?) AND {unsynced}", texts, texts);
        let people = self.people().await?;
        let is_named = |text: &Option<String>| text.as_ref().is_some_and(|text| texts.contains(text));
        for id in self.ticket_ids_where(named).await? {
            let before = self.ticket_even_in_trash(&id.into()).await?;
            if !is_address && !scope.sees_project(before.project_id()) {
                continue;
            }
            let mut after = before.clone();
            if is_named(&before.external_assignee) {
                after.set_assignee(Some(principal.clone()));
            }
            if is_named(&before.external_creator) {
                (after.created_by, after.external_creator) = (Some(principal.clone()), None);
            }
            if !is_address {
                self.reimprint(before.id, Field::Assignee, [&before, &after].map(|it| people.imprint(it))).await?;
            }
            self.update_ticket(&before, after).await?;
        }
        if !is_address {
            return Ok(());
        }
        let author = columns! { author_id: principal.id, author_name: principal.name }.assignments();
        let update = sql!(
            "UPDATE messages SET ? WHERE workspace_id = ? AND author_id IS NULL AND author_name IN ?",
            author,
            self.workspace,
            texts
        );
        self.db.execute(update).await.map(drop)
    }
}
