//! Finding and making channels, and the agents that listen to them.

use baton_domain::{
    Code, Refusal,
    audit::{Change, EventKind, Field},
    channels::{Channel, ChannelTag, CreateChannel, EditChannel, SetListening, channel_name},
    ids::{ChannelId, ChannelRef, PrincipalId, TicketRef},
    members::{Actor, Principal},
    search::fold,
};
use jiff::Timestamp;

use crate::{
    Baton, Error, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    members::PRINCIPAL,
    secrets::new_id,
    store::Sql,
};

impl Baton {
    /// Those in use or the archived ones, by name. Tickets' channels are not listed.
    pub async fn channels(&self, actor: &Actor, archived: bool) -> Result<Vec<ChannelTag>> {
        let mut channels = self.reader(actor).await?.channels_where(sql!("archived = ?", archived)).await?;
        channels.sort_by_cached_key(|(channel, _)| fold(&channel.name));
        Ok(channels.into_iter().map(|(channel, _)| channel).collect())
    }

    pub async fn channel(&self, actor: &Actor, channel: &ChannelRef) -> Result<Channel> {
        self.reader(actor).await?.channel_in_full(channel).await
    }
}

impl Reader {
    /// A channel, or a ticket's outside the trash.
    pub async fn channel(&mut self, reference: &ChannelRef) -> Result<ChannelTag> {
        self.dated_channel(reference).await.map(|(channel, _)| channel)
    }

    async fn dated_channel(&mut self, reference: &ChannelRef) -> Result<(ChannelTag, Timestamp)> {
        let named = match reference.id() {
            Some(id) => sql!("id = ?", id),
            None => sql!("folded_name = ?", fold(reference.as_str().trim_start_matches('#'))),
        };
        if let Some(found) = self.channels_where(named).await?.pop() {
            return Ok(found);
        }
        match self.ticket(&TicketRef::from(reference.as_str())).await {
            Err(Error::Refused(_)) => Err(Refusal::not_found("channel", reference).into()),
            ticket => ticket.map(|ticket| (ChannelTag::from(&ticket), ticket.created_at)),
        }
    }

    async fn channels_where(&mut self, condition: Sql) -> Result<Vec<(ChannelTag, Timestamp)>> {
        let query = sql!("SELECT id, name, created_at FROM @channels WHERE ?", condition);
        let rows: Vec<(_, _, _)> = self.db.all(query).await?;
        Ok(rows.into_iter().map(|(id, name, at)| (ChannelTag { id, name, ticket_id: None }, at)).collect())
    }

    pub async fn channel_in_full(&mut self, reference: &ChannelRef) -> Result<Channel> {
        let (ChannelTag { id, name, ticket_id }, created_at) = self.dated_channel(reference).await?;
        let query = sql!(
            "SELECT {PRINCIPAL} FROM @listeners l CROSS JOIN @all_principals p
             WHERE l.channel_id = ? AND p.id = l.agent_id AND p.removed_at IS NULL ORDER BY p.id",
            id
        );
        let agents: Vec<Principal> = self.db.all(query).await?;
        let (autonomy, archived) = (self.channel_autonomy(id).await?, self.is_archived(id).await?);
        Ok(Channel { id, name, ticket_id, agents, autonomy, archived, created_at })
    }

    async fn is_archived(&mut self, channel: ChannelId) -> Result<bool> {
        self.db.exists(sql!("@all_channels WHERE id = ? AND archived = 1", channel)).await
    }

    pub async fn check_in_use(&mut self, channel: &ChannelTag) -> Result<()> {
        match channel.ticket_id.is_none() && self.is_archived(channel.id).await? {
            true => Err(Refusal::invalid(format!("{channel} is archived. Reopen it, or use another channel.")).into()),
            false => Ok(()),
        }
    }

    async fn check_name_is_free(&mut self, channel: &ChannelTag) -> Result<()> {
        if self.actor.workspace.ticket_number(&channel.name).is_some() {
            return Err(Refusal::invalid("A ticket's key names its comments. Choose another name.").into());
        }
        if self
            .db
            .exists(sql!("@all_channels WHERE folded_name = ? AND id <> ?", fold(&channel.name), channel.id))
            .await?
        {
            return Err(Refusal::new(Code::AlreadyExists, format!("There is a channel {channel} already.")).into());
        }
        Ok(())
    }
}

impl Writer {
    /// Has the agent receive the channel's events. False if it did already.
    pub async fn listen(&mut self, channel: ChannelId, agent: PrincipalId) -> Result<bool> {
        let after_seq = self.counters.head.seq;
        let row = columns! { workspace_id: self.workspace, channel_id: channel, agent_id: agent, after_seq: after_seq };
        Ok(self.db.execute(sql!("? ON CONFLICT DO NOTHING", row.insert_into("listeners"))).await? > 0)
    }
}

impl Handle for CreateChannel {
    async fn handle(self, writer: &mut Writer) -> Result<Channel> {
        let channel = ChannelTag { id: new_id(), name: channel_name(&self.name)?, ticket_id: None };
        writer.check_name_is_free(&channel).await?;
        let row = columns! {
            id: channel.id,
            workspace_id: writer.workspace,
            name: channel.name,
            folded_name: fold(&channel.name),
            created_at: writer.now,
        };
        writer.db.execute(row.insert_into("channels")).await?;
        writer.record(Entry::in_channel(EventKind::ChannelCreated, &channel)).await?;
        writer.channel_in_full(&channel.id.into()).await
    }
}

impl Handle for EditChannel {
    async fn handle(self, writer: &mut Writer) -> Result<Channel> {
        let before = writer.channel_in_full(&self.channel).await?;
        let after = self.patch.applied_to(&before, !writer.active_in(before.id).await?.is_empty())?;
        let tag = ChannelTag { id: after.id, name: after.name.clone(), ticket_id: None };
        writer.check_name_is_free(&tag).await?;
        let row = columns! { name: after.name, folded_name: fold(&after.name), archived: after.archived };
        writer.db.execute(sql!("UPDATE channels SET ? WHERE id = ?", row.assignments(), after.id)).await?;
        let name = Change::between(Field::Name, &before.name, &after.name);
        for change in name.into_iter().chain(Change::between(Field::Archived, &before.archived, &after.archived)) {
            writer.record(Entry::in_channel(EventKind::ChannelUpdated, &tag).changes([change])).await?;
        }
        Ok(after)
    }
}

impl Handle for SetListening {
    async fn handle(self, writer: &mut Writer) -> Result<Channel> {
        let (channel, agent) = (writer.channel(&self.channel).await?, writer.agent(&self.agent).await?);
        let (kind, changed) = if self.listening {
            (EventKind::ListenerAdded, writer.listen(channel.id, agent.id).await?)
        } else {
            let delete = sql!(
                "DELETE FROM listeners WHERE workspace_id = ? AND channel_id = ? AND agent_id = ?",
                writer.workspace,
                channel.id,
                agent.id
            );
            (EventKind::ListenerRemoved, writer.db.execute(delete).await? > 0)
        };
        if changed {
            writer
                .record(Entry::in_channel(kind, &channel).changes([Change::added(Field::Agent, agent.principal())]))
                .await?;
        }
        writer.channel_in_full(&channel.id.into()).await
    }
}
