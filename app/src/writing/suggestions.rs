//! What the word at the caret could become: a command, a name after `@`, or a ticket's key.

use baton_domain::channels::{SLASH_COMMANDS, handle};
use baton_domain::members::{Member, Principal, PrincipalKind};
use baton_domain::tickets::Status;

use crate::ui::Closeness;

pub const MOST_OFFERED: usize = 6;

/// What the last word asks for, with the part of it to match.
#[derive(Debug, PartialEq)]
pub enum Wanted<'a> {
    Command(&'a str),
    Agent(&'a str),
    Anyone(&'a str),
    Ticket(&'a str),
}

pub fn last_word(text: &str) -> &str {
    text.rsplit(char::is_whitespace).next().unwrap_or_default()
}

pub fn wanted<'a>(text: &'a str, key_prefix: &str) -> Option<Wanted<'a>> {
    let word = last_word(text);
    let before = text[..text.len() - word.len()].trim();
    match word.split_at_checked(1)? {
        ("/", _) if before.is_empty() => Some(Wanted::Command(word)),
        ("@", name) if SLASH_COMMANDS.iter().any(|(command, ..)| *command == before) => Some(Wanted::Agent(name)),
        ("@", name) => Some(Wanted::Anyone(name)),
        ("#", number) if number.parse::<u32>().is_ok() => Some(Wanted::Ticket(word)),
        ("#", words) if !words.starts_with('#') => Some(Wanted::Ticket(words)),
        _ => {
            let (_, number) = word.split_once('-').filter(|(prefix, _)| prefix.eq_ignore_ascii_case(key_prefix))?;
            Some(Wanted::Ticket(if number.is_empty() { "" } else { word }))
        }
    }
}

#[derive(Clone)]
pub struct Suggestion {
    /// Takes the place of the word.
    pub text: String,
    pub detail: String,
    pub lead: Option<Lead>,
}

#[derive(Clone)]
pub enum Lead {
    Avatar(Principal),
    Status(Status),
}

pub fn commands(typed: &str) -> Vec<Suggestion> {
    let matching = SLASH_COMMANDS.iter().filter(|(word, ..)| word.starts_with(&typed.to_lowercase()));
    matching.map(|&(word, _, purpose)| Suggestion { text: word.into(), detail: purpose.into(), lead: None }).collect()
}

/// The closest first, and agents before people. One of two namesakes is called by the start of their address.
pub fn names<'a>(members: impl Iterator<Item = &'a Member>, typed: &str) -> Vec<Suggestion> {
    let all: Vec<_> = members.map(|member| (handle(&member.name), member)).collect();
    let suggestion = |(own, member): &(String, &Member)| {
        let is_shared = all.iter().any(|(other, it)| it.id != member.id && other == own);
        let address = member.email.as_deref().filter(|_| is_shared);
        let word = address.and_then(|address| address.split('@').next()).unwrap_or(own);
        let closeness = [word, &member.name].into_iter().filter_map(|name| Closeness::of(name, typed)).min()?;
        let is_agent = member.kind == PrincipalKind::Agent;
        let detail = if is_agent { "Agent" } else { address.unwrap_or(&member.name) }.to_owned();
        let lead = Some(Lead::Avatar(member.principal()));
        Some(((closeness, !is_agent, member.name.len()), Suggestion { text: format!("@{word}"), detail, lead }))
    };
    let mut found: Vec<_> = all.iter().filter_map(suggestion).collect();
    found.sort_by_key(|(place, _)| *place);
    found.into_iter().take(MOST_OFFERED).map(|(_, suggestion)| suggestion).collect()
}

#[cfg(test)]
mod tests {
    use super::Wanted::*;
    use super::*;

    #[test]
    fn only_the_word_at_the_caret_is_completed() {
        for (text, expected) in [
            (" /as", Some(Command("/as"))),
            ("see /usr", None),
            ("/assign @bo", Some(Agent("bo"))),
            ("/assign @bot ask @", Some(Anyone(""))),
            ("me@example", None),
            ("@bot ", None),
            ("é acme-", Some(Ticket(""))),
            ("ACME-12", Some(Ticket("ACME-12"))),
            ("see\n#retry", Some(Ticket("retry"))),
            ("##", None),
            ("UTF-8", None),
        ] {
            assert_eq!(wanted(text, "ACME"), expected, "{text}");
        }
    }
}
