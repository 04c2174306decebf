//! What happens around every command, whichever it is: the checks before it, and the consequences after.

use std::collections::BTreeSet;

use baton_domain::{
    Refusal,
    agents::Agent,
    assignments::{Chain, LateResult},
    audit::EventKind,
    channels::ChannelTag,
    ids::{AssignmentId, ChannelId, TicketId},
    members::Principal,
};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, audit::Entry, delegation::Petition, transaction::Writer};

/// What the current command has touched.
#[derive(Default)]
pub(crate) struct Trace {
    /// The tickets that may have gained or lost their timer, or their place in an inbox.
    pub tickets: BTreeSet<TicketId>,
    /// The tickets that were closed or deleted.
    closed: BTreeSet<TicketId>,
    /// The channels in which something happened.
    channels: BTreeSet<ChannelId>,
    /// The actor's assignments under way, oldest first.
    working_on: Vec<(AssignmentId, ChannelTag)>,
    /// The actor, if the rules for agents bind it.
    pub agent: Option<Agent>,
    /// Whether the command does more than talk and report on the actor's own work.
    pub is_change: bool,
    pub approved_by: Option<Principal>,
    /// For an approved command.
    pub setting: Option<Setting>,
    residue: Option<Residue>,
}

/// Where an agent stood when it asked for approval. Its work there may be long over when the answer comes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub chain: Chain,
    pub channel: Option<ChannelTag>,
}

/// What a refused command leaves behind, once all else that it did has been undone.
pub(crate) enum Residue {
    LateResult(AssignmentId, LateResult),
    Event(Box<Entry>),
    Petition(Box<Petition>),
}

impl Trace {
    pub fn approved(approved_by: Option<Principal>, setting: Setting) -> Self {
        Self { approved_by, setting: Some(setting), ..Self::default() }
    }

    pub fn touch(&mut self, channel: Option<ChannelId>) {
        self.channels.extend(channel);
    }

    /// The channels that the command has touched, and then those of the actor's current work.
    pub fn places(&self) -> Vec<ChannelId> {
        self.channels.iter().copied().chain(self.working_on.iter().rev().map(|(_, channel)| channel.id)).collect()
    }

    /// The channel of the actor's latest work or, for an approved command, of its work when it asked.
    pub fn current_channel(&self) -> Option<ChannelTag> {
        match &self.setting {
            Some(setting) => setting.channel.clone(),
            None => self.working_on.last().map(|(_, channel)| channel.clone()),
        }
    }

    pub fn note(&mut self, kind: EventKind, ticket: Option<TicketId>, channel: Option<ChannelId>) {
        use EventKind::*;
        if matches!(kind, TicketCompleted | TicketFailed | TicketCancelled | TicketDeleted) {
            self.closed.extend(ticket);
        }
        if matches!(
            kind,
            TicketCompleted | TicketFailed | TicketCancelled | TicketDeleted | TicketStatusChanged | TicketRestored
        ) {
            self.tickets.extend(ticket);
        }
        if kind != TicketCreated {
            self.channels.extend(channel);
        }
    }

    /// The assignment under which the actor does something in `channel`: the one there, or else its latest.
    pub fn assignment_for(&self, channel: Option<ChannelId>) -> Option<AssignmentId> {
        let there = self.working_on.iter().rfind(|(_, of)| Some(of.id) == channel);
        there.or(self.working_on.last()).map(|&(assignment, _)| assignment)
    }
}

impl Writer {
    /// Refuses a paused agent, and learns what an agent is working on.
    pub async fn begin_command(&mut self) -> Result<()> {
        let Some(id) = self.actor.id().filter(|_| self.actor.is_automation()) else { return Ok(()) };
        if let Some(agent) = self.worker(id).await? {
            agent.check_unpaused(&self.policy().await?)?;
            self.trace.agent = Some(agent);
        }
        let under_way = self.active_of(id).await?.into_iter().filter(|it| it.status.is_under_way());
        self.trace.working_on = under_way.map(|it| (it.id, it.channel)).collect();
        Ok(())
    }

    pub async fn finish_command(&mut self) -> Result<()> {
        while let Some(ticket) = self.trace.closed.pop_first() {
            self.stop_work_on(ticket).await?;
        }
        if self.actor.is_human() {
            for channel in std::mem::take(&mut self.trace.channels) {
                self.resume_loops(channel).await?;
            }
        }
        while let Some(ticket) = self.trace.tickets.pop_first() {
            self.keep_watch(ticket).await?;
        }
        Ok(())
    }

    /// A refusal that still leaves something behind.
    pub fn refuse_leaving(&mut self, refusal: Refusal, residue: Residue) -> Error {
        self.trace.residue = Some(residue);
        refusal.into()
    }

    pub fn take_residue(&mut self) -> Option<Residue> {
        self.trace.residue.take()
    }

    /// For a command that goes on after a guard has refused a part of it.
    pub async fn record_refusal(&mut self, under: Option<AssignmentId>) -> Result<()> {
        if let Some(Residue::Event(refusal)) = self.take_residue() {
            self.record(refusal.under(under)).await?;
        }
        Ok(())
    }

    pub async fn leave(&mut self, residue: Residue) -> Result<()> {
        self.trace = Trace::default();
        self.begin_command().await?;
        match residue {
            Residue::Event(entry) => self.record(*entry).await.map(drop)?,
            Residue::Petition(petition) => self.file(*petition).await?,
            Residue::LateResult(assignment, late) => self.keep_late_result(assignment, late).await?,
        }
        self.finish_command().await
    }
}
