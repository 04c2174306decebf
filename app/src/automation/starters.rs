//! Pipelines to start from.

use baton_domain::pipelines::PipelineTrigger::{self, *};

use super::step_fields::Kind::{self, *};

pub struct Starter {
    pub slug: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub trigger: PipelineTrigger,
    pub steps: &'static [(Kind, &'static str)],
}

pub const BLANK: Starter = Starter {
    slug: "scratch",
    title: "Start from scratch",
    about: "Choose a trigger, and add your own steps.",
    trigger: TicketCompleted,
    steps: &[],
};

pub const STARTERS: [Starter; 4] = [
    Starter {
        slug: "write-up",
        title: "Write up completed work",
        about: "An agent sums up each completed ticket, for people who did not follow it.",
        trigger: TicketCompleted,
        steps: &[(
            Dispatch,
            "Write up {{ ticket.key }}, \"{{ ticket.title }}\"\n\nIt is complete. In five sentences at most, say what \
             changed and why, for someone who did not follow it.\n\n{{ ticket.description }}",
        )],
    },
    Starter {
        slug: "triage",
        title: "Triage a failure",
        about: "An agent looks for the cause of a failed ticket, and a person decides what to do.",
        trigger: TicketFailed,
        steps: &[
            (
                Dispatch,
                "Triage {{ ticket.key }}, \"{{ ticket.title }}\"\n\nIt failed: {{ ticket.error_message | default('no \
                 reason was given') }}\n\nFind the likely cause, and propose one next step.\n\n{{ ticket.description }}",
            ),
            (Approval, "Is this the way forward for {{ ticket.key }}?\n\n{{ previous.result }}"),
            (Message, "The triage is accepted. {{ previous.result }}"),
        ],
    },
    Starter {
        slug: "announce",
        title: "Announce a cancellation",
        about: "A channel hears when a ticket is cancelled, and by whom.",
        trigger: TicketCancelled,
        steps: &[(Message, "{{ actor }} cancelled {{ ticket.key }}: {{ ticket.title }}")],
    },
    BLANK,
];
