//! An assignment in words. Some clients show their model nothing else.

use super::Assignment;
use super::width::cut;
use crate::handoffs::{Contract, Handoff};
use crate::tickets::{Fields, Ticket, TicketTag};

const TASK_BYTES: usize = 20_000;
const RESULT_BYTES: usize = 4_000;

/// What an agent is told of beside the assignment itself.
#[derive(Default)]
pub struct Background {
    pub ticket: Option<Ticket>,
    pub handoff: Option<Handoff>,
    /// The run that this one continues.
    pub earlier_run: Option<Assignment>,
    pub parent: Option<TicketTag>,
    /// Each with the result of the work on it.
    pub blockers: Vec<(TicketTag, Option<String>)>,
    /// The blockers past [`Self::BLOCKERS`], and those whose words must stay in their own project.
    pub other_blockers: usize,
    pub has_earlier_messages: bool,
}

impl Background {
    pub const BLOCKERS: usize = 10;

    /// What matters least comes last, where a cut does least harm.
    pub(super) fn describe(&self, assignment: &Assignment) -> String {
        let mut sections: Vec<_> =
            assignment.briefed_follow_ups().map(|it| format!("## {}\n\n{}", it.heading(), it.in_words())).collect();
        sections.extend(self.handoff.as_ref().map(spell_out));
        sections.extend(self.earlier_run.iter().map(|run| {
            let result = cut(run.achievement().or(run.result.as_deref()).unwrap_or_default(), RESULT_BYTES);
            format!("## The run before this one, by {} ({})\n\n{result}", run.agent, run.status)
        }));
        sections.extend(assignment.earlier_attempts.iter().map(|attempt| {
            format!("## Earlier attempt by {} ({})\n\n{}", attempt.agent, attempt.status, attempt.notes)
        }));
        sections.extend(self.ticket.iter().map(|ticket| self.describe_ticket(ticket, assignment)));
        sections.extend(self.blockers.iter().map(|(TicketTag { key, title, status, .. }, result)| {
            let result = result.as_deref().map_or("No agent has reported a result.".into(), |it| cut(it, RESULT_BYTES));
            format!("## Blocker {key}: {title} ({status})\n\n{result}")
        }));
        match sections.is_empty() {
            true => assignment.description.clone(),
            false => format!("{}\n\n{}", cut(&assignment.description, TASK_BYTES), sections.join("\n\n")),
        }
    }

    fn describe_ticket(&self, ticket: &Ticket, assignment: &Assignment) -> String {
        let Fields { title, status, priority, labels, estimate, start_date, due_date, project, description, .. } =
            &ticket.fields;
        let facts = [
            Some(format!("Status: {status}. Priority: {priority}.")),
            (!labels.is_empty()).then(|| format!("Labels: {}.", labels.join(", "))),
            Some(format!("Created: {}.", ticket.created_at.strftime("%F"))),
            estimate.map(|points| format!("Estimate in points: {points}.")),
            ticket.iteration.as_ref().map(|iteration| format!("Iteration: {}.", iteration.name)),
            start_date.map(|date| format!("Starts: {date}.")),
            due_date.map(|date| format!("Due: {date}.")),
            project.as_ref().map(|project| format!("Project: {}.", project.name)),
            self.parent.as_ref().map(|parent| format!("Parent: {} ({}).", parent.key, parent.title)),
            self.left_out(ticket),
        ];
        // A handoff's ticket starts as a copy of the task.
        let own = description.strip_prefix(&assignment.description).filter(|_| self.handoff.is_some());
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join("\n");
        format!("## Ticket {}: {title}\n\n{facts}\n\n{}", ticket.key, own.unwrap_or(description)).trim_end().to_owned()
    }

    fn left_out(&self, ticket: &Ticket) -> Option<String> {
        let parts = [
            self.has_earlier_messages.then(|| "its earlier comments".to_owned()),
            self.parent.as_ref().map(|_| "its parent's description".to_owned()),
            (!ticket.children.is_empty()).then(|| "its sub-tickets".to_owned()),
            (self.other_blockers > 0).then(|| format!("{} of its blockers", self.other_blockers)),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| format!("Left out here: {}. Baton's API has what you may see.", parts.join(", ")))
    }
}

fn spell_out(Handoff { contract, sender, rejections, .. }: &Handoff) -> String {
    let Contract { task_id, deadline, priority, .. } = contract;
    let terms = format!(
        "## Handoff {task_id} from {}\n\nDeadline: {deadline:.0}. Priority: {priority}.\n\n\
         If you cannot take it on, decline it, or write a message with the line \"❌ Cannot accept {task_id}: your reason\". \
         Finish by completing the assignment with your result and how each criterion is met. Do not close the ticket: \
         your result is verified first.\n\n### Acceptance criteria\n\n{}",
        sender.name,
        contract.criteria_list()
    );
    let rejections =
        rejections.iter().map(|it| format!("### {} rejected an earlier result\n\n{}", it.by, cut(&it.reason, 3_000)));
    let further = [("Output format", &contract.output_format), ("Context", &contract.context)]
        .into_iter()
        .filter_map(|(heading, text)| Some(format!("### {heading}\n\n{}", cut(text.as_ref()?, 8_000))));
    [terms].into_iter().chain(rejections).chain(further).collect::<Vec<_>>().join("\n\n")
}
