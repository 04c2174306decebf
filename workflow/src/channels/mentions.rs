//! Who a message calls on.

use baton_domain::assignments::{Assign, Chain, LoopBreaker, Trigger};
use baton_domain::channels::{ChannelTag, Message};
use baton_domain::inbox::InboxKind;
use baton_domain::members::{Access, Principal, PrincipalKind};
use baton_domain::{Code, Refusal, limits, prose};

use crate::audit::Entry;
use crate::command::Writer;
use crate::inbox::NewInboxItem;
use crate::{Error, Result};

/// The rest of a long result is where its agent left it.
const TOLD_CHARS: usize = 16_000;

/// How a message gets to an agent that it names.
enum Reach {
    Mention,
    /// A run on the ticket, or a follow-up to the one that it has.
    Run,
}

impl Writer {
    /// Stores the message, flags the agents that may answer it, and tells everyone that it mentions.
    pub(super) async fn post_with_mentions(&mut self, channel: &ChannelTag, mut message: Message) -> Result<Message> {
        let mut told = self.mentioned(&message.content).await?;
        let agents: Vec<_> = told.extract_if(.., |it| it.kind == PrincipalKind::Agent).collect();
        let (mut to_start, mut unreached) = (Vec::new(), Vec::new());
        if !agents.is_empty() && self.actor.authorize(Access::Contributor).is_ok() {
            let chain = self.caller_chain(Some(channel.id), None).await?;
            for agent in agents {
                match self.reach(&agent, channel, &chain).await {
                    Ok(Reach::Mention) => message.mentions.push(agent),
                    Ok(Reach::Run) => to_start.push(agent),
                    Err(Error::Refused(why)) => unreached.push((agent, why)),
                    Err(fault) => return Err(fault),
                }
            }
        }
        self.insert_and_tell(channel, &message, &told).await?;
        for agent in to_start {
            self.assign(Assign::in_channel(agent.id.into(), channel.id.into(), &message.content), Trigger::Mention)
                .await?;
        }
        if self.actor.is_human() {
            for (agent, why) in unreached {
                self.record(Entry::on_refused_work(Some(channel), "", agent, &why)).await?;
            }
        }
        Ok(message)
    }

    async fn reach(&mut self, mentioned: &Principal, channel: &ChannelTag, chain: &Chain) -> Result<Reach> {
        let agent = self.agent(&mentioned.id.into()).await?;
        if !self.actor.is_human() || !agent.takes_no_mentions() {
            return self.flag(mentioned, channel, chain).await.map(|()| Reach::Mention);
        }
        let Some(ticket) = channel.ticket_id else {
            return Err(
                Refusal::invalid(format!("{0} answers no mentions. Write `/assign @{0} …`.", agent.name)).into()
            );
        };
        self.check_sight(mentioned, channel).await?;
        if self.handoff_to_retry(ticket).await?.is_some() {
            return Err(Refusal::invalid("A mention does not take up a failed handoff. Assign it again.").into());
        }
        self.clear_in(channel, agent, false).await.map(|_| Reach::Run)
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
            self.notify(recipient.id, NewInboxItem::on_message(InboxKind::Mention, channel, message)).await?;
        }
        let Some(ticket) = channel.ticket_id else { return Ok(()) };
        self.note_comment(channel, message);
        self.follow_for(ticket, people.iter().chain(&message.author).cloned().collect::<Vec<_>>()).await
    }

    /// All but the author.
    pub async fn mentioned(&mut self, content: &str) -> Result<Vec<Principal>> {
        let members = if content.contains('@') { self.members_where(sql!("TRUE")).await? } else { Vec::new() };
        let named = prose::mentioned(content, &members).into_iter().filter(|it| Some(it.id) != self.actor.id());
        Ok(named.map(|member| member.principal()).collect())
    }

    /// Naming an agent never lets it into a private project.
    async fn check_sight(&mut self, agent: &Principal, channel: &ChannelTag) -> Result<()> {
        let place = self.place_of(Some(channel.id)).await?;
        match self.scope_of(agent.id).await?.sees(place) {
            true => Ok(()),
            false => {
                Err(Refusal::forbidden(format!("{} is not in this project. Dispatch the ticket to it.", agent.name))
                    .into())
            }
        }
    }

    /// Whether the agent is flagged.
    async fn call_on(&mut self, agent: &Principal, channel: &ChannelTag, chain: &Chain) -> Result<bool> {
        Ok(Error::unless_refused(self.flag(agent, channel, chain).await)?.is_some())
    }

    /// Clients start a model run for a flagged mention, so it is as good as giving work: not by a guest, and not to an
    /// agent that cannot see the channel, or is out of budget or looping.
    async fn flag(&mut self, agent: &Principal, channel: &ChannelTag, chain: &Chain) -> Result<()> {
        self.actor.authorize(Access::Contributor)?;
        self.check_sight(agent, channel).await?;
        self.listen(channel.id, agent.id).await?;
        let (policy, name) = (self.policy().await?, &agent.name);
        let agent = self.worker(agent.id).await?.ok_or_else(|| Refusal::not_found("agent", name))?;
        agent.check_answers(chain, &policy)?;
        if self.is_out_of_budget(&agent).await? {
            return Err(Refusal::new(Code::OverBudget, format!("{name} has spent its budget.")).into());
        }
        if !self.actor.is_human() && self.loop_is_broken(Some(channel.id), chain).await? {
            return Err(LoopBreaker::refusal().into());
        }
        if self.actor.is_automation() {
            self.count_hop(channel, &chain.clone().extended(agent.principal()), &policy).await?;
        }
        self.remember_mention(&agent, &chain.clone().mentioning(agent.principal()), &policy).await
    }
}
