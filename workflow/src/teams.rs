//! Teams, and dispatching a team's leader.

use baton_domain::{
    Code, Refusal,
    assignments::{Assign, Trigger},
    audit::{Change, EventKind, Field},
    ids::{PrincipalId, TeamId, TeamRef},
    members::{Actor, Member},
    search::fold,
    teams::{CreateTeam, DeleteTeam, EditTeam, MOST_TEAMS, Team, TeamMember, TeamPatch, TeamTag},
    tickets::Ticket,
};

use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    secrets::new_id,
    store::{Json, Sql},
};

load_fields!(TeamTag { id, name });

type Roster = Vec<(PrincipalId, String)>;

impl Baton {
    /// By name.
    pub async fn teams(&self, actor: &Actor) -> Result<Vec<Team>> {
        self.reader(actor).await?.teams_where(sql!("TRUE")).await
    }

    pub async fn team(&self, actor: &Actor, team: &TeamRef) -> Result<Team> {
        self.reader(actor).await?.team(team).await
    }
}

impl Reader {
    pub async fn team(&mut self, reference: &TeamRef) -> Result<Team> {
        let named = match reference.id() {
            Some(id) => sql!("id = ?", id),
            None => sql!("folded_name = ?", fold(reference.as_str())),
        };
        Ok(self.teams_where(named).await?.pop().ok_or_else(|| Refusal::not_found("team", reference))?)
    }

    pub async fn team_tags(&mut self) -> Result<Vec<TeamTag>> {
        self.db.all(sql!("SELECT id, name FROM @teams ORDER BY folded_name")).await
    }

    /// Members who have left the workspace are left out.
    async fn teams_where(&mut self, condition: Sql) -> Result<Vec<Team>> {
        let query = sql!(
            "SELECT id, name, version, leader_id, roster, protocol FROM @teams
             WHERE ? ORDER BY folded_name",
            condition
        );
        let rows: Vec<(_, PrincipalId, Json<Roster>, String)> = self.db.all(query).await?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let ids = rows.iter().flat_map(|(_, leader, Json(roster), _)| roster.iter().map(|(id, _)| id).chain([leader]));
        let present = self.members_where(sql!("p.id IN ?", ids.collect::<Vec<_>>().as_slice())).await?;
        let find = |id| present.iter().find(|member| member.id == id).map(Member::principal);
        let member = |(id, role)| Some(TeamMember { principal: find(id)?, role });
        let teams = rows.into_iter().map(|((TeamTag { id, name }, version), leader, Json(roster), protocol)| Team {
            id,
            version,
            name,
            leader: find(leader),
            members: roster.into_iter().filter_map(member).collect(),
            protocol,
        });
        Ok(teams.collect())
    }

    /// Gives this copy of a ticket to the team, unless the team has it.
    pub async fn place_with(&mut self, ticket: &mut Ticket, team: &TeamRef) -> Result<()> {
        let team = self.team(team).await?;
        if ticket.team != Some(team.tag()) {
            ticket.set_assignee(Some(team.led_by()?.clone()));
            ticket.team = Some(team.tag());
        }
        Ok(())
    }
}

impl Writer {
    /// Dispatches the leader, if the ticket has just come to a team.
    pub async fn set_team_to_work(&mut self, before: Option<&TeamTag>, ticket: &Ticket) -> Result<()> {
        let Some(tag) = ticket.team.as_ref().filter(|&team| Some(team) != before) else { return Ok(()) };
        let team = self.team(&tag.id.into()).await?;
        let (leader, orders) = (team.led_by()?, team.orders(ticket));
        if let Some(work) = self.active_on(ticket.id).await?.into_iter().find(|it| it.agent_id == leader.id)
            && !self.agent(&leader.id.into()).await?.takes_no_mentions()
        {
            return self.tell(leader, &work.channel, &work.chain, &orders).await;
        }
        let dispatch = Assign { description: Some(orders), ..Assign::ticket(leader.id.into(), ticket.id.into()) };
        self.assign(dispatch, Trigger::Team).await.map(drop)
    }

    async fn save_team(&mut self, id: TeamId, before: Option<Team>, patch: TeamPatch) -> Result<Team> {
        let blank =
            || Team { id, version: 1, name: String::new(), leader: None, members: Vec::new(), protocol: String::new() };
        let mut team = before.clone().unwrap_or_else(blank);
        patch.apply_values(&mut team)?;
        if let Some(leader) = &patch.leader {
            team.leader = Some(self.agent(leader).await?.principal());
        }
        if let Some(seats) = &patch.members {
            team.members.clear();
            for seat in seats {
                let (member, role) = seat.read()?;
                team.members.push(TeamMember { principal: self.principal(member).await?, role });
            }
        }
        team.check_roster()?;
        if let Some(before) = &before {
            self.revise(before, &mut team, patch.expected_version).await?;
        }
        if before.as_ref() == Some(&team) {
            return Ok(team);
        }
        if !self.teams_where(sql!("folded_name = ? AND id <> ?", fold(&team.name), id)).await?.is_empty() {
            return Err(Refusal::new(Code::AlreadyExists, format!("There is a team {} already.", team.name)).into());
        }
        let roster: Roster = team.members.iter().map(|it| (it.principal.id, it.role.clone())).collect();
        let row = columns! {
            workspace_id: self.workspace,
            version: team.version,
            name: team.name,
            folded_name: fold(&team.name),
            leader_id: team.led_by()?.id,
            roster: Json(roster),
            protocol: team.protocol,
        };
        self.db.execute(columns! { id: id }.upsert_into("teams", row)).await?;
        let kind = if before.is_some() { EventKind::TeamUpdated } else { EventKind::TeamCreated };
        self.record(Entry::new(kind, &team.name).changes([Change::new(Field::Definition, before, &team)])).await?;
        Ok(team)
    }
}

impl Handle for CreateTeam {
    async fn handle(self, writer: &mut Writer) -> Result<Team> {
        writer.check_room("teams", MOST_TEAMS).await?;
        writer.save_team(new_id(), None, self.into()).await
    }
}

impl Handle for EditTeam {
    async fn handle(self, writer: &mut Writer) -> Result<Team> {
        let before = writer.team(&self.team).await?;
        writer.save_team(before.id, Some(before), self.patch).await
    }
}

impl Handle for DeleteTeam {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let team = writer.team(&self.team).await?;
        let tickets = writer.ticket_ids_where(sql!("t.team_id = ?", team.id)).await?;
        writer.edit_all(&tickets, "team_id", |ticket| ticket.team = None).await?;
        writer.forget_versions(team.id).await?;
        writer.db.execute(sql!("DELETE FROM teams WHERE id = ?", team.id)).await?;
        writer.record(Entry::new(EventKind::TeamDeleted, &team.name)).await.map(drop)
    }
}
