//! Turns what an agent streams into its transcript, its status and its cost.

use std::collections::HashMap;

use agent_client_protocol::v1::schema::{
    ContentBlock, Cost, Plan, PlanEntryStatus, SessionUpdate, ToolCall, ToolCallId, ToolCallUpdate,
};
use anyhow::{Result, ensure};
use baton_domain::coding::{Call, CallStatus, PassageKind};
use baton_domain::limits::{self, TEXT_BYTES};

use super::calls;
use super::cost::Meter;
use crate::agent::runner::run::Run;
use crate::bridge::frames::FromAgent;

pub struct Updates<'a> {
    run: &'a Run<'a>,
    most_calls: usize,
    /// Each with what the transcript last said of it.
    calls: HashMap<ToolCallId, (ToolCall, Option<Call>)>,
    /// What the agent has said since it last called a tool.
    last_message: String,
    meter: Meter,
}

impl<'a> Updates<'a> {
    pub fn new(run: &'a Run<'a>, most_calls: usize) -> Self {
        Self { run, most_calls, calls: HashMap::new(), last_message: String::new(), meter: Meter::default() }
    }

    pub fn count_cost_from(&mut self, dollars: f64) {
        self.meter = Meter::at(dollars);
    }

    pub fn take_last_message(&mut self) -> String {
        std::mem::take(&mut self.last_message).trim().to_owned()
    }

    /// It fails at the cap on tool calls.
    pub fn take(&mut self, update: SessionUpdate) -> Result<()> {
        let transcript = &self.run.transcript;
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                transcript.speak(PassageKind::Message, text_of(&chunk.content));
                if self.last_message.len() <= TEXT_BYTES {
                    self.last_message += text_of(&chunk.content);
                }
            }
            SessionUpdate::AgentThoughtChunk(chunk) => transcript.speak(PassageKind::Thought, text_of(&chunk.content)),
            SessionUpdate::Plan(plan) => transcript.note(PassageKind::Plan, &checklist(&plan)),
            SessionUpdate::ToolCall(call) => _ = self.revise_call(call.into())?,
            SessionUpdate::ToolCallUpdate(update) => _ = self.revise_call(update)?,
            SessionUpdate::UsageUpdate(usage) => usage.cost.into_iter().for_each(|cost| self.bill(cost)),
            _ => {}
        }
        Ok(())
    }

    /// A call's title and input may come only with a later update. Gives it as it now stands.
    pub fn revise_call(&mut self, ToolCallUpdate { tool_call_id: id, fields, .. }: ToolCallUpdate) -> Result<ToolCall> {
        if !self.calls.contains_key(&id) {
            let most = self.most_calls;
            ensure!(
                self.calls.len() < most,
                "The agent was stopped at its cap of {most} tool calls. --max-tool-calls sets it."
            );
            self.last_message.clear();
        }
        let (call, shown) = self.calls.entry(id.clone()).or_insert_with(|| (ToolCall::new(id, "A tool"), None));
        call.update(fields);
        let (whole, heading) = (call.clone(), calls::heading(call));
        if shown.as_ref() != Some(&heading) {
            self.run.reports.update(&limits::headline(&self.run.secrets.mask(&heading.title)));
            self.run.transcript.call(shown.insert(heading).clone(), &calls::text(call));
        }
        if shown.as_ref().is_some_and(|it| it.status != CallStatus::Running) {
            (call.content, call.raw_output) = Default::default();
        }
        Ok(whole)
    }

    fn bill(&mut self, Cost { amount, currency, .. }: Cost) {
        let briefing = &self.run.job.briefing;
        if !currency.eq_ignore_ascii_case("USD") {
            return self.run.notice(&format!(
                "The agent reports {amount} {currency}. Budgets are in dollars, so this is not counted."
            ));
        }
        if let Some(cents) = self.meter.read(amount) {
            self.run.runner.memory.revise(briefing, |memo| memo.dollars = amount);
            self.run.reports.send(FromAgent::Usage {
                assignment_id: briefing.assignment_id,
                cost_cents: Some(cents),
                tokens: None,
            });
        }
    }
}

pub fn text_of(content: &ContentBlock) -> &str {
    match content {
        ContentBlock::Text(text) => &text.text,
        ContentBlock::ResourceLink(link) => &link.uri,
        _ => "[Something that is not text.]",
    }
}

fn checklist(plan: &Plan) -> String {
    let lines = plan.entries.iter().map(|entry| match (&entry.status, entry.content.replace('\n', " ")) {
        (PlanEntryStatus::Completed, step) => format!("- [x] {step}\n"),
        (PlanEntryStatus::InProgress, step) => format!("- [ ] {step} (under way)\n"),
        (_, step) => format!("- [ ] {step}\n"),
    });
    lines.collect()
}
