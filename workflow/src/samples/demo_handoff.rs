//! The demo's story of delegation. All its runs have ended, so what is left waits for a person and for no timer.

use baton_domain::{
    agents::{AgentPatch, Delivery, EditAgent},
    assignments::{Acknowledge, Complete, Outcome, ReportUsage},
    delegation::{Autonomy, Delegate, SetTicketBudget},
    handoffs::{AcknowledgeHandoff, SendHandoff, SubmitReceipt, Texts, Urgency},
    ids::TicketRef,
    members::Actor,
    tickets::CreateTicket,
};

use crate::{Baton, Error, Result};

/// Each criterion, and the evidence that the receipt gives for it.
const CRITERIA: [(&str, &str); 3] = [
    ("\"creme\" finds \"crème brûlée\"", "Names and queries are now folded the same way."),
    ("Exact spellings still rank first", "The 40 saved queries keep their top result."),
    ("Search stays under 50 ms", "31 ms on the demo catalogue, up from 29 ms."),
];

impl Baton {
    /// A handoff under `parent`, of which the coder delegates a part, and a change that the tester may only ask for.
    pub(super) async fn play_handoff(&self, [me, coder, tester]: [&Actor; 3], parent: TicketRef) -> Result<()> {
        let edit = |agent: &Actor, patch| EditAgent { agent: agent.name().into(), patch };
        for (agent, cents) in [(coder, 5_000), (tester, 2_000)] {
            let patch =
                AgentPatch { delivery: Some(Delivery::Pull), budget_cents: Some(Some(cents)), ..AgentPatch::default() };
            self.execute(me, edit(agent, patch)).await?;
        }
        self.execute(me, SetTicketBudget { ticket: parent.clone(), budget_cents: Some(2_500), expected_version: None })
            .await?;

        let (criteria, evidence) = CRITERIA.into_iter().map(|(asked, shown)| (asked.into(), shown.into())).unzip();
        let request = SendHandoff {
            agent: Some(coder.name().into()),
            task_id: Some("demo-accents".into()),
            task: Some("Fold accents in the search index".into()),
            acceptance_criteria: Some(Texts::Several(criteria)),
            deadline: Some("tomorrow 5pm".into()),
            priority: Some(Urgency::High),
            context: Some("Demo data: the work, its evidence and its costs are made up.".into()),
            parent: Some(parent.clone()),
            budget_cents: Some(1_200),
            ..SendHandoff::default()
        };
        let handoff = self.execute(me, request).await?;
        let task_id = handoff.contract.task_id;
        self.execute(coder, AcknowledgeHandoff { task_id: task_id.clone() }).await?;

        let delegate = |to: &Actor, title| Delegate {
            parent: Some(handoff.ticket_id.into()),
            budget_cents: Some(300),
            ..Delegate::to(to.name().into(), title)
        };
        let assignment = self.execute(coder, delegate(tester, "Replay the saved queries")).await?.assignment.id;
        self.execute(tester, Acknowledge { assignment }).await?;
        // Passing the work back up is a cycle. The refusal stays on the timeline.
        Error::unless_refused(self.execute(tester, delegate(coder, "Replay them for me")).await)?;
        self.execute(tester, ReportUsage { assignment, cost_cents: Some(140), tokens: Some(52_000) }).await?;
        let summary = "All 40 saved queries keep their top result.".into();
        self.execute(tester, Complete { assignment, status: Outcome::Completed, summary }).await?;

        let usage = ReportUsage { assignment: handoff.assignment_id, cost_cents: Some(385), tokens: Some(141_000) };
        self.execute(coder, usage).await?;
        let result = "Accents are folded when indexing and when searching. The index has been rebuilt.".into();
        self.execute(coder, SubmitReceipt { task_id, result, evidence: Some(Texts::Several(evidence)) }).await?;

        let patch = AgentPatch { autonomy: Some(Autonomy::ActWithApproval), ..AgentPatch::default() };
        self.execute(me, edit(tester, patch)).await?;
        let wish = CreateTicket {
            description: Some(
                "Demo data: \"oeufs\" should find \"œufs\", which folding accents does not cover.".into(),
            ),
            parent: Some(parent),
            ..CreateTicket::titled("Split ligatures in product names")
        };
        Error::unless_refused(self.execute(tester, wish).await).map(drop)
    }
}
