//! The demo's team, and a pipeline that runs when the visitor completes a ticket.

use baton_domain::{
    members::Actor,
    pipelines::{CreatePipeline, PipelineTrigger, Step},
    teams::{CreateTeam, Seat},
};

use crate::{Baton, Result};

impl Baton {
    pub(super) async fn set_up_automation(&self, [me, coder, tester]: [&Actor; 3]) -> Result<()> {
        let team = CreateTeam {
            name: "Demo crew".into(),
            leader: coder.name().into(),
            members: vec![Seat::WithRole { principal: tester.name().into(), role: "Tests each change".into() }],
            protocol: "Make the change yourself, and delegate its tests.".into(),
        };
        self.execute(me, team).await?;
        let steps = vec![
            Step::Approval { text: "Announce {{ ticket.key }}, \"{{ ticket.title }}\"?".into(), approver: None },
            Step::Message { content: "Shipped: {{ ticket.title }}. {{ previous.result }}".into(), channel: None },
        ];
        let (name, trigger) = ("Announce completed work (demo)".into(), PipelineTrigger::TicketCompleted);
        self.execute(me, CreatePipeline { name, trigger, filter: None, steps, enabled: None }).await.map(drop)
    }
}
