//! What a picker offers.

use std::sync::Arc;

use leptos::prelude::*;

use crate::ui::{Closeness, IN_BROWSER};

/// A picker's content. Nothing is computed or fetched until the picker opens.
#[derive(Clone)]
pub struct Choices {
    pub(super) prompt: &'static str,
    pub(super) list: Arc<dyn Fn(ReadSignal<String>) -> Signal<Listing> + Send + Sync>,
}

#[derive(Clone)]
pub enum Listing {
    /// These for now, with more on the way.
    Pending(Vec<Choice>),
    /// These, and why there are no more.
    Failed(Vec<Choice>, String),
    Ready(Vec<Choice>),
}

impl Listing {
    pub const PENDING: Self = Self::Pending(Vec::new());

    pub fn choices(&mut self) -> &mut Vec<Choice> {
        let (Self::Pending(choices) | Self::Failed(choices, _) | Self::Ready(choices)) = self;
        choices
    }
}

impl Choices {
    /// Choices that the page already has, narrowed by what is typed.
    pub fn among(prompt: &'static str, all: impl Fn() -> Vec<Choice> + Send + Sync + 'static) -> Self {
        Self::narrowing(prompt, if IN_BROWSER { Arc::new(all) } else { Arc::new(Vec::new) })
    }

    fn narrowing(prompt: &'static str, all: Arc<dyn Fn() -> Vec<Choice> + Send + Sync>) -> Self {
        Self::searched(prompt, move |typed| {
            let all = all.clone();
            Signal::derive(move || Listing::Ready(ranked(all(), &typed.read())))
        })
    }

    /// Choices that follow what is typed in a way of their own.
    pub fn searched(
        prompt: &'static str,
        list: impl Fn(ReadSignal<String>) -> Signal<Listing> + Send + Sync + 'static,
    ) -> Self {
        Self { prompt, list: if IN_BROWSER { Arc::new(list) } else { Arc::new(|_| Signal::stored(Listing::PENDING)) } }
    }
}

#[derive(Clone)]
pub struct Choice {
    pub(super) label: String,
    pub(super) lead: ViewFn,
    pub(super) note: Option<String>,
    pub(super) shortcut: Option<&'static str>,
    pub(super) selected: bool,
    clears: bool,
    pub(super) outcome: Outcome,
}

#[derive(Clone)]
pub(super) enum Outcome {
    Pick(Arc<dyn Fn() + Send + Sync>),
    Toggle(Arc<dyn Fn() + Send + Sync>),
    Open(Choices),
}

impl Choice {
    pub fn new(label: impl ToString, pick: impl Fn() + Send + Sync + 'static) -> Self {
        Self::with(label.to_string(), Outcome::Pick(Arc::new(pick)))
    }

    /// One of several that can be chosen together, so the picker stays open.
    pub fn toggle(label: impl ToString, toggle: impl Fn() + Send + Sync + 'static) -> Self {
        Self::with(label.to_string(), Outcome::Toggle(Arc::new(toggle)))
    }

    /// The first of two steps.
    pub fn leading_to(label: impl ToString, next: Choices) -> Self {
        Self::with(label.to_string(), Outcome::Open(next))
    }

    fn with(label: String, outcome: Outcome) -> Self {
        Self { label, lead: ViewFn::default(), note: None, shortcut: None, selected: false, clears: false, outcome }
    }

    /// Sets what shows before the label, such as an icon.
    pub fn lead(self, lead: impl Fn() -> AnyView + Send + Sync + 'static) -> Self {
        Self { lead: lead.into(), ..self }
    }

    /// Sets what shows after the label. It is not searched.
    pub fn note(self, note: Option<String>) -> Self {
        Self { note, ..self }
    }

    pub fn shortcut(self, shortcut: Option<&'static str>) -> Self {
        Self { shortcut, ..self }
    }

    pub fn selected(self, selected: bool) -> Self {
        Self { selected, ..self }
    }

    /// Marks it as one that takes a value away.
    pub fn clearing(self) -> Self {
        Self { clears: true, ..self }
    }
}

/// Those that match what is typed, the closest first, and otherwise in their order.
pub fn ranked(choices: Vec<Choice>, typed: &str) -> Vec<Choice> {
    if typed.trim().is_empty() {
        return choices;
    }
    let placed = |choice: Choice| match Closeness::of(&choice.label, typed)? {
        _ if choice.clears => Some((Closeness::LastResort, choice)),
        closeness => Some((closeness, choice)),
    };
    let mut found: Vec<_> = choices.into_iter().filter_map(placed).collect();
    found.sort_by_key(|(closeness, _)| *closeness);
    found.into_iter().map(|(_, choice)| choice).collect()
}
