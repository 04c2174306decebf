//! One tool: how it is listed, how it is called, and how its outcome is told to a model.

use baton_domain::ids::AssignmentId;
use baton_domain::{Code, Refusal};
use baton_workflow::Error;
use futures::future::BoxFuture;
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::arguments::{Arguments, Shape};
use super::caller::Caller;

/// Always a JSON object.
pub type Answer = Result<Value, Error>;

/// What a call does. The annotations follow from it, and so does whether the tool takes an idempotency key.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    /// Adds something that can be there only once.
    Ensures,
    /// Adds something each time.
    Creates,
    /// Replaces or removes something, and a repeat changes no more.
    Changes,
    /// Ends a piece of work, and a repeat could end the next.
    Ends,
}

impl Effect {
    const fn is_idempotent(self) -> bool {
        !matches!(self, Self::Creates | Self::Ends)
    }
}

#[derive(Deserialize, ToSchema)]
struct Keyed {
    /// Any unique text. Repeating the call with the same key returns the first result and does nothing twice.
    idempotency_key: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct InRun {
    /// Your assignment that this is part of, if you have several.
    assignment_id: Option<AssignmentId>,
}

type Run = dyn Fn(Caller, JsonObject) -> Result<BoxFuture<'static, Answer>, Refusal> + Send + Sync;

pub struct Tool {
    pub name: &'static str,
    effect: Effect,
    description: &'static str,
    shape: Shape,
    /// Whether `assignment_id` is one of its own arguments, and not only the name of the caller's run.
    takes_assignment: bool,
    run: Box<Run>,
}

impl Tool {
    pub fn new<A: Arguments, F: Future<Output = Answer> + Send + 'static>(
        name: &'static str,
        effect: Effect,
        run: impl Fn(Caller, A) -> F + Send + Sync + 'static,
        description: &'static str,
    ) -> Self {
        let mut shape = A::shape();
        let takes_assignment = shape.properties.contains_key("assignment_id");
        if effect != Effect::Reads && !takes_assignment {
            shape.properties.extend(InRun::shape().properties);
        }
        if !effect.is_idempotent() {
            shape.properties.extend(Keyed::shape().properties);
        }
        let run: Box<Run> = Box::new(move |caller, given| Ok(Box::pin(run(caller, A::read(given)?))));
        Self { name, effect, description, shape, takes_assignment, run }
    }

    /// Lists arguments as required that the command itself checks for.
    pub fn requiring(mut self, names: &[&str]) -> Self {
        self.shape.required.extend(names.iter().map(|name| json!(name)));
        self
    }

    pub fn only_reads(&self) -> bool {
        self.effect == Effect::Reads
    }

    pub fn listing(&self) -> model::Tool {
        let Shape { properties, required } = &self.shape;
        let schema = json!({
            "type": "object", "properties": properties, "required": required, "additionalProperties": false,
        });
        let annotations = ToolAnnotations::new()
            .read_only(self.only_reads())
            .destructive(matches!(self.effect, Effect::Changes | Effect::Ends))
            .idempotent(self.effect.is_idempotent())
            .open_world(false);
        model::Tool::new(self.name, self.description, model::object(schema)).with_annotations(annotations)
    }

    pub async fn call(&self, caller: Caller, given: JsonObject) -> CallToolResult {
        self.answer(caller, given).await.map_or_else(|error| tell(&error.into_refusal()), CallToolResult::structured)
    }

    async fn answer(&self, mut caller: Caller, mut given: JsonObject) -> Answer {
        let known = &self.shape.properties;
        if let Some(unknown) = given.keys().find(|name| !known.contains_key(*name)) {
            let (tool, names) = (self.name, known.keys().cloned().collect::<Vec<_>>().join(", "));
            return Err(
                Refusal::invalid(format!("`{tool}` has no argument `{unknown:.80}`. It takes: {names}.")).into()
            );
        }
        // Models fill in what they mean to leave out.
        given.retain(|name, value| value != "" || self.shape.required.iter().any(|it| it == name));
        caller.idempotency_key =
            Keyed::read(given.remove_entry("idempotency_key").into_iter().collect())?.idempotency_key;
        let named = match self.takes_assignment {
            true => caller.if_own(given.get("assignment_id").and_then(|id| id.as_str()?.parse().ok())).await,
            false => InRun::read(given.remove_entry("assignment_id").into_iter().collect())?.assignment_id,
        };
        caller.actor = caller.actor.in_run(named)?;
        (self.run)(caller, given)?.await
    }
}

/// The reason comes first and word for word, because some clients show their model only the text.
fn tell(refusal: &Refusal) -> CallToolResult {
    let current = refusal.current.as_ref().map(|current| format!("As it stands: {current}"));
    let content = [refusal.detail.clone()].into_iter().chain(current).map(ContentBlock::text).collect();
    let mut result = match refusal.code {
        Code::AwaitingApproval => CallToolResult::success(content),
        _ => CallToolResult::error(content),
    };
    result.structured_content = Some(json!(refusal));
    result
}
