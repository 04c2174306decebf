//! Who a message calls on.

use baton_domain::assignments::Chain;
use baton_domain::channels::{ChannelTag, Message, handle, mentioned_names};
use baton_domain::inbox::InboxKind;
use baton_domain::limits;
use baton_domain::members::{Access, Member, Principal, PrincipalKind};
use baton_domain::search::fold;

use crate::Result;
use crate::command::Writer;
use crate::inbox::NewInboxItem;

/// The rest of a long result is where its agent left it.
const TOLD_CHARS: usize = 16_000;

impl Writer {
    /// Stores the message, flags the agents that may answer it, and tells everyone that it mentions.
    pub(super) async fn post_with_mentions(&mut self, channel: &ChannelTag, mut message: Message) -> Result<Message> {
        let mut told = self.mentioned(&message.content).await?;
        let agents: Vec<_> = told.extract_if(.., |it| it.kind == PrincipalKind::Agent).collect();
        if !agents.is_empty() {
            let chain = self.caller_chain(Some(channel.id), None).await?;
            for agent in agents {
                if self.call_on(&agent, channel, &chain).await? {
                    message.mentions.push(agent);
                }
            }
        }
        self.insert_and_tell(channel, &message, &told).await.map(|()| message)
    }

    /// Baton mentions an agent with news of work in `chain`. No other name in the text is a mention.
    pub async fn tell(&mut self, agent: &Principal, channel: &ChannelTag, chain: &Chain, text: &str) -> Result<()> {
        let mut baton = self.as_baton();
        let mut message =
            baton.draft_message(channel.id, format!("@{} {}", agent.name, limits::clipped(text, TOLD_CHARS)));
        if baton.call_on(agent, channel, chain).await? {
            message.mentions.push(agent.clone());
        }
        baton.insert_message(channel, &message).await
    }

    /// Baton posts for a pipeline that runs in `chain`. It mentions those `called` whom the text names, and nobody else.
    pub async fn announce(
        &mut self,
        channel: &ChannelTag,
        chain: &Chain,
        text: String,
        called: Vec<Principal>,
    ) -> Result<()> {
        let mut told = self.mentioned(&text).await?;
        told.retain(|named| called.contains(named));
        let (mut message, policy) = (self.draft_message(channel.id, text), self.policy().await?);
        for agent in told.extract_if(.., |it| it.kind == PrincipalKind::Agent).collect::<Vec<_>>() {
            if self.call_on(&agent, channel, chain).await? {
                self.count_hop(channel, &chain.clone().extended(agent.clone()), &policy).await?;
                message.mentions.push(agent);
            }
        }
        self.insert_and_tell(channel, &message, &told).await
    }

    async fn insert_and_tell(&mut self, channel: &ChannelTag, message: &Message, people: &[Principal]) -> Result<()> {
        self.insert_message(channel, message).await?;
        for recipient in people.iter().chain(&message.mentions) {
            self.notify(recipient.id, NewInboxItem::in_channel(InboxKind::Mention, channel, &message.content)).await?;
        }
        Ok(())
    }

    /// A person answers to their name without spaces, and to the first part of their e-mail address.
    pub async fn mentioned(&mut self, content: &str) -> Result<Vec<Principal>> {
        let names: Vec<_> = mentioned_names(content).into_iter().map(fold).collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let answers = |member: &&Member| {
            let user = member.email.as_deref().and_then(|email| email.split('@').next());
            names.iter().any(|name| *name == fold(&handle(&member.name)) || Some(name.as_str()) == user)
        };
        let members =
            self.members_where(sql!("(p.user_id IS NOT NULL OR p.folded_name IN ?)", names.as_slice())).await?;
        Ok(members.iter().filter(answers).filter(|it| Some(it.id) != self.actor.id()).map(Member::principal).collect())
    }

    /// Whether the agent is to be flagged. Clients start a model run for that, so it is as good as giving work: not by a
    /// guest, and not to an agent that cannot see the channel, or is out of budget or looping.
    async fn call_on(&mut self, agent: &Principal, channel: &ChannelTag, chain: &Chain) -> Result<bool> {
        let place = self.place_of(Some(channel.id)).await?;
        if self.actor.authorize(Access::Contributor).is_err() || !self.scope_of(agent.id).await?.sees(place) {
            return Ok(false);
        }
        self.listen(channel.id, agent.id).await?;
        let policy = self.policy().await?;
        let Some(agent) = self.worker(agent.id).await?.filter(|agent| agent.answers(chain, &policy)) else {
            return Ok(false);
        };
        let called_in = chain.clone().mentioning(agent.principal());
        if self.is_out_of_budget(&agent).await?
            || !self.actor.is_human() && self.loop_is_broken(Some(channel.id), chain).await?
        {
            return Ok(false);
        }
        if self.actor.is_automation() {
            self.count_hop(channel, &chain.clone().extended(agent.principal()), &policy).await?;
        }
        self.remember_mention(&agent, &called_in, &policy).await.map(|()| true)
    }
}
