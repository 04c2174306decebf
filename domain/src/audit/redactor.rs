//! Takes a text out of stored values, and leaves their structure whole.

use jiff::civil::Date;
use serde_json::Value;
use uuid::Uuid;

use super::Sighting;
use crate::{Refusal, limits, members::Workspace, tickets::Fields};

pub const SHORTEST_REDACTED: usize = 8;
const LONGEST_REDACTED: usize = 20_000;
/// Characters on each side of a sighting.
const CONTEXT: usize = 40;

/// Beside a ticket's own, the fields that hold [`Holds::Text`].
const FREE_TEXT: &str = "acceptance_criteria add_labels capabilities command content content_type context evidence \
    external_id external_key failure filename handoff idempotency_key key label message name note notes obstacle old_path \
    outcome output output_format patch path protocol q question reason remove_labels result runtime sub_tickets subject summary \
    task task_id text";
/// Beside a ticket's own, the fields that hold a [`Holds::Name`].
const NAMES: &str = "actor_name agent author_name by channel completed_by external_creator fallback_agent from lead member \
    principal roster takes_work_from";
/// The fields that Baton looks things up by, whatever their shape.
const SETTINGS: &str = "key_prefix slug time_zone";

/// What a redaction may find in a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// What people and agents write freely. There even a UUID is text: some credentials are one.
    Text,
    /// A name, or an id in its place.
    Name,
    /// Only what Baton makes and reads again.
    Structure,
}

impl Holds {
    fn of(name: &str) -> Self {
        let is_in = |list: &str| list.split(' ').any(|known| known == name);
        match Fields::ALL.iter().find(|(field, _)| field.as_str() == name) {
            Some(&(_, holds)) => holds,
            None if is_in(FREE_TEXT) => Self::Text,
            None if is_in(NAMES) => Self::Name,
            None => Self::Structure,
        }
    }
}

pub struct Redactor {
    /// The text with its line breaks as they were given, as a plain form sends them, and as a title flattens them.
    spellings: Vec<String>,
    marker: String,
    workspace: Workspace,
}

impl Redactor {
    /// `seq` is that of the redaction's event. No refusal repeats the text.
    pub fn new(text: &str, seq: i64, workspace: &Workspace) -> Result<Self, Refusal> {
        limits::refuse_nul("text", text)?;
        let text = text.trim().replace("\r\n", "\n");
        let length = text.chars().count();
        if !(SHORTEST_REDACTED..=LONGEST_REDACTED).contains(&length) {
            return Err(Refusal::over_limit(format!(
                "A text to redact has {SHORTEST_REDACTED} to {LONGEST_REDACTED} characters; this one has {length}."
            )));
        }
        // Each redaction has its own marker, so two names that differed still do. It is valid in a name and in a URL.
        let marker = format!("REDACTED_{seq}");
        if marker.contains(&text) {
            return Err(Refusal::invalid("The text is part of the marker that would replace it. Give more of it."));
        }
        let mut spellings = vec![text.clone(), text.replace('\n', "\r\n"), text.replace('\n', " ")];
        spellings.dedup();
        Ok(Self { spellings, marker, workspace: workspace.clone() })
    }

    pub fn marker(&self) -> &str {
        &self.marker
    }

    /// The first characters of the text: enough to skip most records, and too few to matter in a database's log.
    pub fn opening(&self) -> impl Iterator<Item = char> {
        self.spellings.iter().take(1).flat_map(|text| text.chars().take(4))
    }

    /// Redacts the value of the field `name`, and says where if that changed it.
    pub fn redact(&self, name: &str, value: &mut String) -> Option<Sighting> {
        let whole = self.spellings.iter().fold(value.clone(), |value, text| value.replace(text, &self.marker));
        let redacted =
            self.without_first_line(whole.split_inclusive('…').map(|piece| self.without_stump(piece)).collect());
        if redacted == *value || self.is_structure(name, value) {
            return None;
        }
        *value = redacted;
        let (before, after) = value.split_once(&self.marker)?;
        let before = match before.char_indices().nth_back(CONTEXT - 1) {
            Some((start @ 1.., _)) => format!("…{}", &before[start..]),
            _ => before.to_owned(),
        };
        Some(Sighting { ticket: None, before, after: limits::clipped(after, CONTEXT) })
    }

    /// Redacts every string in a JSON value, and none of its keys.
    pub fn redact_json(&self, name: &str, value: &mut Value) -> Option<Sighting> {
        let sightings: Vec<_> = match value {
            Value::String(text) => return self.redact(name, text),
            Value::Array(items) => items.iter_mut().filter_map(|item| self.redact_json(name, item)).collect(),
            Value::Object(fields) => {
                // The two sides of a change are values of the field that it names.
                let changed = fields.get("field").and_then(Value::as_str).map(str::to_owned);
                let redact = |(key, value): (&String, &mut Value)| match (key.as_str(), &changed) {
                    ("before" | "after", Some(field)) => self.redact_json(field, value),
                    (key, _) => self.redact_json(key, value),
                };
                fields.iter_mut().filter_map(redact).collect()
            }
            _ => return None,
        };
        sightings.into_iter().next()
    }

    /// A headline is a text's first line, and so may end with the first line of one that has several.
    fn without_first_line(&self, value: String) -> String {
        let first = self.spellings.first().and_then(|text| text.split_once('\n')).map(|(first, _)| first.trim_end());
        let first = first.filter(|first| first.chars().count() >= SHORTEST_REDACTED && !value.contains('\n'));
        first.and_then(|first| value.strip_suffix(first)).map(|rest| format!("{rest}{}", self.marker)).unwrap_or(value)
    }

    /// Headlines and notices are copies that were cut short, perhaps in the middle of the text.
    fn without_stump(&self, piece: &str) -> String {
        let stump = |kept: &str| {
            let openings = self.spellings.iter().flat_map(|text| {
                let ends = text.char_indices().skip(SHORTEST_REDACTED).map(|(end, _)| end);
                ends.take_while(|&end| end <= kept.len()).map(move |end| &text[..end])
            });
            openings.filter(|opening| kept.ends_with(opening)).map(str::len).max().map(|length| kept.len() - length)
        };
        match piece.strip_suffix('…').and_then(stump) {
            Some(start) => format!("{}{}…", &piece[..start], self.marker),
            None => piece.to_owned(),
        }
    }

    /// Whether a value is one that Baton made and reads again: a key, an id, a time, a digest or an enum's word.
    /// Shape decides for any field that is not known as text, so a new field is neither damaged nor overlooked.
    fn is_structure(&self, name: &str, value: &str) -> bool {
        let is_setting = SETTINGS.split(' ').any(|known| known == name);
        let is_id = || Uuid::try_parse(value).is_ok();
        let is_time = || value.parse::<Date>().is_ok() || value.parse::<jiff::Timestamp>().is_ok();
        let is_digest = || value.len() == 64 && value.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_word = || value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_,".contains(&byte));
        match Holds::of(name) {
            _ if is_setting || self.workspace.ticket_number(value).is_some() => true,
            Holds::Text => false,
            Holds::Name => is_id(),
            Holds::Structure => is_id() || is_time() || is_digest() || is_word(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const ID: &str = "0190a8f4-7c2e-7000-8000-00000000abcd";

    fn redactor(text: &str) -> Result<Redactor, Refusal> {
        let acme = Workspace { id: ID.parse()?, slug: "acme".into(), name: "Acme".into(), key_prefix: "ACME".into() };
        Redactor::new(text, 7, &acme)
    }

    #[test]
    fn every_copy_of_the_text_is_replaced() {
        for (text, value, expected) in [
            ("hunter2!x", "a hunter2!x, b hunter2!x", "a REDACTED_7, b REDACTED_7"),
            (" hunter2!x\n", "Hunter2!x hunter2!x", "Hunter2!x REDACTED_7"),
            (
                "one\r\ntwo\nthree",
                "one\ntwo\nthree|one\r\ntwo\r\nthree|one two three",
                "REDACTED_7|REDACTED_7|REDACTED_7",
            ),
            ("пароль-0123456789", "Use пароль-012… or пароль…", "Use REDACTED_7… or пароль…"),
        ] {
            let mut value = value.to_owned();
            assert!(redactor(text).unwrap().redact("title", &mut value).is_some());
            assert_eq!(value, expected);
        }
    }

    #[test]
    fn the_same_text_is_redacted_as_prose_and_kept_as_structure() {
        for (text, name, value) in [
            (ID, "id", ID),
            (ID, "assignee", ID),
            ("2026-03-02", "at", "2026-03-02T09:00:00Z"),
            ("2026-03-02", "due_date", "2026-03-02"),
            ("Progress", "status", "inProgress"),
            ("Los_Angeles", "time_zone", "America/Los_Angeles"),
        ] {
            let record = |title| json!({ name: value, "title": title, "changes": [{ "field": name, "after": value }] });
            let mut stored = record(text);
            redactor(text).unwrap().redact_json("record", &mut stored);
            assert_eq!(stored, record("REDACTED_7"));
        }
        assert_eq!(redactor("ACME-1234").unwrap().redact("name", &mut "ACME-1234".into()), None);
    }

    #[test]
    fn a_text_that_is_short_or_would_come_back_is_refused() {
        for text in ["e", "   1234567   ", "REDACTED", "with\0a NUL", &"long".repeat(6_000)] {
            assert!(redactor(text).is_err(), "{text:.20}");
        }
    }
}
