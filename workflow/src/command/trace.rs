//! What a command has touched, and in which of its actor's runs.

use std::collections::{BTreeSet, VecDeque};

use baton_domain::Refusal;
use baton_domain::agents::Agent;
use baton_domain::assignments::{Assignment, AssignmentStatus, Chain, LateResult};
use baton_domain::audit::EventKind;
use baton_domain::channels::ChannelTag;
use baton_domain::ids::{ArtifactId, AssignmentId, ChannelId, PlanId, TicketId};
use baton_domain::members::{Actor, Principal};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::News;
use crate::audit::Entry;
use crate::command::Writer;
use crate::delegation::StoredApproval;
use crate::following::Tidings;
use crate::{Error, Result};

/// What the current command has touched.
#[derive(Default)]
pub(crate) struct Trace {
    /// The tickets that may have gained or lost their timer, or their place in an inbox.
    pub tickets: BTreeSet<TicketId>,
    /// The tickets that were closed or deleted.
    pub(super) closed: BTreeSet<TicketId>,
    /// The tickets that have a new parent, and so may have come under a budget.
    pub(super) moved: BTreeSet<TicketId>,
    /// The agents and tickets whose spending may now be past their budget.
    pub accounts: BTreeSet<Uuid>,
    /// The tickets, or else the workspace's budgets, whose change may matter to work that waits.
    pub stirred: BTreeSet<Uuid>,
    /// The waiting assignments and the plans that are to be looked at again.
    pub waiting: BTreeSet<AssignmentId>,
    pub plans: BTreeSet<PlanId>,
    /// What followers have yet to hear.
    pub tidings: Tidings,
    /// The artifacts that its texts link to, each with the seq of the event that holds the text.
    pub posted: BTreeSet<(ArtifactId, i64)>,
    /// The channels in which something happened.
    pub(super) channels: BTreeSet<ChannelId>,
    /// What has yet to be followed up, each with the actor who brought it about.
    pub(super) news: VecDeque<(Actor, News)>,
    /// Whether someone may no longer see what they have been asked to decide.
    pub hid_something: bool,
    /// The actor's assignments under way, oldest first.
    working_on: Vec<Assignment>,
    /// The run that the actor names.
    stated: Option<Assignment>,
    /// The actor, if the rules for agents bind it.
    pub agent: Option<Agent>,
    /// Whether the command does more than talk and report on the actor's own work.
    pub is_change: bool,
    pub(super) is_repeat: bool,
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
    /// The run that its change belongs to.
    #[serde(default)]
    pub assignment: Option<AssignmentId>,
}

/// What a refused command leaves behind, once all else that it did has been undone.
pub(crate) enum Residue {
    LateResult(AssignmentId, LateResult),
    Event(Box<Entry>),
    Approval(Box<StoredApproval>),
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
        self.channels.iter().copied().chain(self.working_on.iter().rev().map(|run| run.channel_id)).collect()
    }

    /// The channel of the run that the actor names, of its latest work or, for an approved command, of its work when
    /// it asked.
    pub fn current_channel(&self) -> Option<ChannelTag> {
        match (&self.setting, &self.stated) {
            (Some(setting), _) => setting.channel.clone(),
            (None, Some(run)) => Some(run.channel.clone()),
            (None, None) => self.working_on.last().map(|run| run.channel.clone()),
        }
    }

    /// The channels of the work that the actor may be acting in, the latest first.
    pub fn possible_channels(&self) -> Vec<ChannelId> {
        match self.setting.is_some() || self.stated.is_some() {
            true => self.current_channel().iter().map(|channel| channel.id).collect(),
            false => self.working_on.iter().rev().map(|run| run.channel_id).collect(),
        }
    }

    pub fn stated_run(&self) -> Option<AssignmentId> {
        self.stated.as_ref().map(|run| run.id).or(self.setting.as_ref().and_then(|setting| setting.assignment))
    }

    /// Whether the actor has several runs, and nothing says which one it acts in.
    pub fn is_ambiguous(&self, channel: Option<ChannelId>) -> bool {
        self.working_on.len() > 1 && self.assignment_for(channel).is_none()
    }

    /// The people who started the actor's runs. What it does under none of them could be for any.
    pub fn givers(&self) -> Vec<Principal> {
        self.working_on.iter().filter_map(|run| run.chain.started_by.clone()).collect()
    }

    /// A run that was stopped changes nothing more, though it may still report.
    pub fn check_run_goes_on(&self) -> Result<(), Refusal> {
        match &self.stated {
            Some(run)
                if self.is_change && matches!(run.status, AssignmentStatus::Cancelled | AssignmentStatus::TimedOut) =>
            {
                Err(run.ended())
            }
            _ => Ok(()),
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
        if kind.concerns_waiting_work() {
            self.stirred.extend(ticket.map(Uuid::from));
        }
        self.hid_something |= kind.changes_scope();
        if kind == TicketParentChanged {
            self.moved.extend(ticket);
        }
        if kind != TicketCreated {
            self.channels.extend(channel);
        }
    }

    /// The run under which the actor does something in `channel`: the one that it names, its only one there, or its
    /// only one at all. It is never guessed among several.
    pub fn assignment_for(&self, channel: Option<ChannelId>) -> Option<AssignmentId> {
        if self.stated.is_some() || self.setting.is_some() {
            return self.stated_run();
        }
        let there: Vec<_> = self.working_on.iter().filter(|run| Some(run.channel_id) == channel).collect();
        match (there.as_slice(), self.working_on.as_slice()) {
            (&[only], _) | (_, [only]) => Some(only.id),
            _ => None,
        }
    }
}

impl Writer {
    /// Refuses a paused agent, and learns what an agent is working on.
    pub(super) async fn begin_command(&mut self) -> Result<()> {
        if let Some(run) = self.actor.run {
            self.trace.stated = Some(self.own_assignment(run.id).await?);
        }
        let Some(id) = self.actor.id().filter(|_| self.actor.is_automation()) else { return Ok(()) };
        let agent = self.seeing_all().worker(id).await?;
        if let Some(agent) = agent {
            agent.check_unpaused(&self.policy().await?)?;
            self.trace.agent = Some(agent);
        }
        self.trace.working_on = self.under_way_of(id).await?;
        Ok(())
    }

    /// A refusal that still leaves something behind.
    pub fn refuse_leaving(&mut self, refusal: Refusal, residue: Residue) -> Error {
        self.trace.residue = Some(residue);
        refusal.into()
    }

    pub(super) fn take_residue(&mut self) -> Option<Residue> {
        self.trace.residue.take()
    }

    /// For a refusal that is on record already.
    pub fn forget_refusal(&mut self) {
        self.take_residue();
    }

    /// For a command that goes on after a guard has refused a part of it.
    pub async fn record_refusal(&mut self, under: Option<AssignmentId>) -> Result<()> {
        if let Some(Residue::Event(refusal)) = self.take_residue() {
            self.record(refusal.under(under)).await?;
        }
        Ok(())
    }
}
