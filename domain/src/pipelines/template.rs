//! A step's text: a Jinja template over the ticket and the earlier results.
//!
//! Only what the pipeline's author wrote is ever parsed. Loops, assignments and arithmetic are refused, so the work of
//! filling one in is bounded by its length.

use minijinja::{
    Environment, UndefinedBehavior, filters,
    machinery::{Token, tokenize},
    value::Serde,
};
use serde_json::{Value, json};

use super::{MOST_STEPS, Run, Step};
use crate::{Refusal, limits, tickets::Ticket};

const TEMPLATE_BYTES: usize = 8_000;
const DESCRIPTION_CHARS: usize = 16_000;
const TICKET_FIELDS: [&str; 15] = [
    "key",
    "title",
    "description",
    "status",
    "priority",
    "labels",
    "assignee",
    "team",
    "project",
    "parent",
    "due_date",
    "start_date",
    "estimate",
    "error_message",
    "pull_requests",
];

/// What a template can name. A ticket's field that is not set is an empty text.
pub struct Facts(Value);

impl Facts {
    pub fn of(run: &Run, ticket: &Ticket) -> Self {
        let values = [
            Some(ticket.key.clone()),
            Some(ticket.title.clone()),
            Some(limits::clipped(&ticket.description, DESCRIPTION_CHARS)),
            Some(ticket.status.to_string()),
            Some(ticket.priority.to_string()),
            Some(ticket.labels.join(", ")),
            ticket.assignee.as_ref().map(|it| it.name.clone()),
            ticket.team.as_ref().map(|it| it.name.clone()),
            ticket.project.as_ref().map(|it| it.name.clone()),
            ticket.parent.clone(),
            ticket.due_date.map(|date| date.to_string()),
            ticket.start_date.map(|date| date.to_string()),
            ticket.estimate.map(|points| points.to_string()),
            ticket.error_message.as_ref().map(|text| limits::clipped(text, DESCRIPTION_CHARS)),
            Some(ticket.linked_prs.join(", ")),
        ];
        let results = run.steps.iter().take(run.position()).map(|step| step.result.as_deref().unwrap_or_default());
        Self::new(values.map(Option::unwrap_or_default), &run.by, &results.collect::<Vec<_>>())
    }

    fn new(values: [String; TICKET_FIELDS.len()], actor: &str, results: &[&str]) -> Self {
        let ticket: Value = TICKET_FIELDS.into_iter().zip(values).collect();
        let mut facts = json!({ "ticket": ticket, "actor": actor });
        for (index, result) in results.iter().enumerate() {
            facts[format!("step{}", index + 1)] = json!({ "result": result });
            facts["previous"] = json!({ "result": result });
        }
        Self(facts)
    }

    pub fn fill(&self, template: &str) -> Result<String, Refusal> {
        let (environment, mut room) = (environment(), vec![0; limits::TEXT_BYTES]);
        let mut output = std::io::Cursor::new(room.as_mut_slice());
        let template = environment.template_from_str(template).map_err(mistake)?;
        template.render_captured_to(Serde(&self.0), &mut output).map_err(|error| match error.kind() {
            minijinja::ErrorKind::WriteFailure => Refusal::over_limit("Filled in, its text is over 256 KB."),
            _ => mistake(error),
        })?;
        let length = output.position() as usize;
        Ok(String::from_utf8_lossy(&room[..length]).into_owned())
    }
}

pub fn check_steps(steps: &[Step]) -> Result<(), Refusal> {
    match steps.len() {
        0 => return Err(Refusal::invalid("A pipeline needs a step.")),
        1..=MOST_STEPS => {}
        count => return Err(Refusal::over_limit(format!("There are {count} steps; the limit is {MOST_STEPS}."))),
    }
    steps.iter().enumerate().try_for_each(|(index, step)| check_step(step, index).map_err(|why| in_step(index, why)))
}

/// Says which step a refusal is about.
pub fn in_step(index: usize, refusal: Refusal) -> Refusal {
    let code = if refusal.code == crate::Code::NotFound { crate::Code::Invalid } else { refusal.code };
    Refusal::new(code, format!("Step {}: {refusal}", index + 1))
}

fn check_step(step: &Step, earlier: usize) -> Result<(), Refusal> {
    let source = limits::short_prose("text", step.text(), TEMPLATE_BYTES)?;
    if !matches!(step, Step::Webhook { .. }) {
        limits::required_prose("text", &source)?;
    }
    check_tokens(&source)?;
    let environment = environment();
    let template = environment.template_from_str(&source).map_err(mistake)?;
    // A trial does not reach every branch, so the names are checked by themselves.
    let trial = Facts::new(Default::default(), "", &vec![""; earlier]);
    let is_known =
        |name: &String| trial.0.pointer(&format!("/{}", name.replace('.', "/"))).is_some_and(Value::is_string);
    match template.undeclared_variables(true).into_iter().filter(|name| !is_known(name)).min() {
        Some(name) => Err(Refusal::invalid(format!(
            "There is no `{name:.60}` here. A text can use `actor`, an earlier result (`previous.result`, \
             `step1.result`), and `ticket.` with one of: {}.",
            TICKET_FIELDS.join(", ")
        ))),
        None => trial.fill(&source).map(drop),
    }
}

fn check_tokens(source: &str) -> Result<(), Refusal> {
    let mut last = Token::Dot;
    for token in tokenize(source, false, Default::default()) {
        let (token, _) = token.map_err(mistake)?;
        let problem = match (&last, &token) {
            (Token::BlockStart, Token::Ident("if" | "elif" | "else" | "endif")) => None,
            (Token::BlockStart, _) => Some("The only tags are `if`, `elif`, `else` and `endif`."),
            (Token::Pipe, Token::Ident("default" | "lower" | "upper" | "trim")) => None,
            (Token::Pipe, _) => Some("The only filters are `default`, `lower`, `upper` and `trim`."),
            (_, Token::Plus | Token::Mul | Token::Pow | Token::Tilde) => Some("A text cannot use `+`, `*` or `~`."),
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(Refusal::invalid(problem));
        }
        last = token;
    }
    Ok(())
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::empty();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("default", |text: String, other: String| if text.is_empty() { other } else { text });
    environment.add_filter("lower", filters::lower);
    environment.add_filter("upper", filters::upper);
    environment.add_filter("trim", filters::trim);
    environment
}

fn mistake(error: minijinja::Error) -> Refusal {
    let (line, what) = (error.line().unwrap_or(1), error.detail().map_or_else(|| error.kind().to_string(), Into::into));
    Refusal::invalid(format!("The template has a mistake on line {line}: {what:.200}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(text: &str) -> Result<(), Refusal> {
        let message = |content: &str| Step::Message { content: content.into(), channel: None };
        check_steps(&[message("First"), message(text)])
    }

    #[test]
    fn a_bad_template_is_refused_with_its_cause() {
        let table = [
            ("{{ ticket.title", "line 1"),
            ("{{ ticket.titel }}", "no `ticket.titel`"),
            ("{% if ticket.key %}{{ tickets }}{% endif %}", "no `tickets`"),
            ("{{ step2.result }}", "no `step2.result`"),
            ("{% for c in ticket.title %}{% endfor %}", "only tags"),
            ("{{ 'a' * 999999999 }}", "cannot use"),
            ("{% if actor %}{{ actor | shout }}{% endif %}", "only filters"),
            (" ", "empty"),
        ];
        for (text, cause) in table {
            let detail = checked(text).unwrap_err().detail;
            assert!(detail.starts_with("Step 2: ") && detail.contains(cause), "{text}: {detail}");
        }
        let good = "{% if ticket.priority == 'urgent' %}{{ previous.result | upper }}{% endif %}{{ step1.result }}";
        assert_eq!(checked(good), Ok(()));
    }

    #[test]
    fn a_value_is_never_evaluated_and_output_is_bounded() {
        let facts = Facts::new(Default::default(), "{{ 7 }} <b>", &[&"a".repeat(100_000)]);
        assert_eq!(facts.fill("{{ actor }} {{ ticket.team | default('none') }}").unwrap(), "{{ 7 }} <b> none");
        assert_eq!(facts.fill(&"{{ previous.result }}".repeat(3)).unwrap_err().code, crate::Code::LimitExceeded);
    }
}
