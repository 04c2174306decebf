//! The commands that can be typed as a message.

use super::leading_name;
use crate::{Refusal, ids::PrincipalRef};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlashCommand {
    Assign { agent: PrincipalRef, description: String },
    Escalate { agent: Option<PrincipalRef>, reason: String },
    Cancel { agent: Option<PrincipalRef> },
}

/// Each command's word, its arguments, and what it does.
pub const SLASH_COMMANDS: [(&str, &str, &str); 3] = [
    ("/assign", "@agent description", "Give an agent work"),
    ("/escalate", "[@agent] reason", "Flag a running assignment for a person"),
    ("/cancel", "[@agent]", "Cancel the latest active assignment"),
];

impl SlashCommand {
    /// `None` for a message that is no command, and a usage hint for one that is written wrongly.
    pub fn parse(content: &str) -> Result<Option<Self>, Refusal> {
        let content = content.trim();
        let (word, rest) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
        let Some(&(word, usage, _)) = SLASH_COMMANDS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(word)) else {
            return Ok(None);
        };
        let (agent, text) = match rest.trim_start().strip_prefix('@') {
            Some(rest) => {
                let name = leading_name(rest);
                (Some(name), rest[name.len()..].trim_start_matches([':', ',']).trim())
            }
            None => (None, rest.trim()),
        };
        let named = agent.map(PrincipalRef::from);
        match (word, named, text) {
            _ if agent == Some("") => None,
            ("/assign", Some(agent), text) if !text.is_empty() => {
                Some(Self::Assign { agent, description: text.into() })
            }
            ("/escalate", agent, text) if !text.is_empty() => Some(Self::Escalate { agent, reason: text.into() }),
            ("/cancel", agent, "") => Some(Self::Cancel { agent }),
            _ => None,
        }
        .map(Some)
        .ok_or_else(|| Refusal::invalid(format!("Nothing was done. Usage: {word} {usage}")))
    }
}

#[cfg(test)]
mod tests {
    use super::{SlashCommand::*, *};

    #[test]
    fn a_message_is_a_command_only_if_its_first_word_is_one() {
        let table = [
            ("/assign @bot Fix it\nnow", Some(Assign { agent: "bot".into(), description: "Fix it\nnow".into() })),
            ("  /Assign\t@bot: @x next", Some(Assign { agent: "bot".into(), description: "@x next".into() })),
            ("/escalate no access", Some(Escalate { agent: None, reason: "no access".into() })),
            ("/escalate @bot stuck", Some(Escalate { agent: Some("bot".into()), reason: "stuck".into() })),
            ("/cancel", Some(Cancel { agent: None })),
            ("/assignment @bot x", None),
            ("/usr/bin is full", None),
            ("please /assign @bot x", None),
        ];
        for (content, expected) in table {
            assert_eq!(SlashCommand::parse(content), Ok(expected), "{content}");
        }
    }

    #[test]
    fn a_wrong_command_gets_its_usage() {
        for content in ["/assign", "/assign @bot", "/assign bot x", "/assign @ x", "/escalate @bot", "/cancel bot"] {
            assert!(SlashCommand::parse(content).unwrap_err().detail.contains("Usage: /"), "{content}");
        }
    }
}
