//! One step of the pipeline form: its fields, and reading them back.

use baton_domain::Refusal;
use baton_domain::members::{Access, PrincipalKind};
use baton_domain::pipelines::Step;
use leptos::prelude::*;

use super::Catalog;
use crate::ui::{Field, Fields, first_text, options};
use crate::workspace::use_frame;

/// With a step's serial, it names the field that tells its kind.
const KIND: &str = "kind-";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Dispatch,
    Message,
    Webhook,
    Approval,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Dispatch, Self::Message, Self::Webhook, Self::Approval];

    pub const fn title(self) -> &'static str {
        match self {
            Self::Dispatch => "Dispatch an agent",
            Self::Message => "Post a message",
            Self::Webhook => "Call a webhook",
            Self::Approval => "Wait for approval",
        }
    }
}

/// What a step's fields start with. From then on they hold their own text.
#[derive(Clone, PartialEq)]
pub struct Draft {
    /// Names its fields, wherever it is moved.
    pub serial: usize,
    pub kind: Kind,
    target: String,
    text: String,
}

impl Draft {
    pub fn new(serial: usize, kind: Kind, text: &str) -> Self {
        Self { serial, kind, target: String::new(), text: text.to_owned() }
    }

    pub fn of(serial: usize, step: &Step) -> Self {
        let (kind, target) = match step {
            Step::Dispatch { agent, .. } => (Kind::Dispatch, Some(agent.to_string())),
            Step::Message { channel, .. } => (Kind::Message, channel.as_ref().map(ToString::to_string)),
            Step::Webhook { webhook, .. } => (Kind::Webhook, Some(webhook.to_string())),
            Step::Approval { approver, .. } => (Kind::Approval, approver.as_ref().map(ToString::to_string)),
        };
        Self { target: target.unwrap_or_default(), ..Self::new(serial, kind, step.text()) }
    }

    /// The steps that a form's fields are for, in their order. Their texts are for the form to fill in.
    pub fn all_in(entries: &[(String, String)]) -> Vec<Self> {
        let step = |(name, title): &(String, String)| {
            let kind = Kind::ALL.into_iter().find(|kind| kind.title() == title)?;
            Some(Self::new(name.strip_prefix(KIND)?.parse().ok()?, kind, ""))
        };
        entries.iter().filter_map(step).collect()
    }

    fn names(&self) -> [String; 2] {
        ["target", "text"].map(|field| format!("{field}-{}", self.serial))
    }

    pub fn read(&self, fields: &Fields) -> Result<Step, Refusal> {
        let [target, text] = self.names().map(|name| fields.text(&name));
        let chosen = Some(target.clone()).filter(|target| !target.is_empty());
        Ok(match self.kind {
            Kind::Dispatch => Step::Dispatch { agent: target.into(), description: text },
            Kind::Message => Step::Message { content: text, channel: chosen.map(Into::into) },
            Kind::Webhook => Step::Webhook { webhook: target.parse()?, text },
            Kind::Approval => Step::Approval { text, approver: chosen.map(Into::into) },
        })
    }

    pub fn fields(self, catalog: &Catalog) -> AnyView {
        let frame = use_frame().get_untracked();
        let members = |kind| {
            let able = frame.members.iter().filter(|it| it.kind == kind && it.role.allows(Access::Contributor));
            able.map(|it| (it.id.to_string(), it.name.clone())).collect::<Vec<_>>()
        };
        let (label, none, mut targets, text_label) = match self.kind {
            Kind::Dispatch => ("Agent", "Choose an agent", members(PrincipalKind::Agent), "Task"),
            Kind::Approval => ("Approver", "The pipeline’s owner", members(PrincipalKind::Human), "Question"),
            Kind::Message => {
                let channels = catalog.channels.iter().map(|it| (it.id.to_string(), it.to_string()));
                ("Where", "On the ticket", channels.collect(), "Message")
            }
            Kind::Webhook => {
                let webhooks = catalog.webhooks.iter().map(|it| (it.id.to_string(), it.name.clone()));
                let none =
                    if catalog.webhooks.is_empty() { "An admin adds one under Webhooks" } else { "Choose a webhook" };
                ("Webhook", none, webhooks.collect(), "Text")
            }
        };
        targets.insert(0, (String::new(), none.to_owned()));
        let ([target, text], kind) = (self.names(), self.kind);
        let choices = options(with_current(targets, &self.target), &self.target);
        view! {
            <input type="hidden" name=format!("{KIND}{}", self.serial) value=kind.title() />
            <Field label>
                <select class="input" name=target required=matches!(kind, Kind::Dispatch | Kind::Webhook)>
                    {choices}
                </select>
            </Field>
            <Field label=text_label>
                <textarea
                    class="input"
                    name=text
                    required={kind != Kind::Webhook}
                    spellcheck="false"
                    inner_html=first_text(&self.text)
                ></textarea>
            </Field>
        }
        .into_any()
    }
}

/// Keeps a stored choice that is no longer offered, so that saving the form cannot change it unseen.
pub fn with_current(mut pairs: Vec<(String, String)>, current: &str) -> Vec<(String, String)> {
    if pairs.iter().all(|(value, _)| value != current) {
        pairs.push((current.to_owned(), "(No longer listed)".to_owned()));
    }
    pairs
}
