//! How a receiver that can only chat acknowledges or declines.

use crate::channels::leading_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChatAnswer<'a> {
    pub task_id: &'a str,
    /// Present if it declines.
    pub reason: Option<&'a str>,
}

/// The answers in a message: `✅ Acknowledged ID` or `❌ Cannot accept ID: reason`, each at the start of a line.
pub fn chat_answers(content: &str) -> impl Iterator<Item = ChatAnswer<'_>> {
    content.lines().filter_map(answer).take(20)
}

fn answer(line: &str) -> Option<ChatAnswer<'_>> {
    // A quoted line is someone else's answer.
    let line =
        Some(line.trim()).filter(|line| !line.starts_with('>'))?.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (rest, declines) =
        after(line, "acknowledged").map(|it| (it, false)).or(after(line, "cannot accept").map(|it| (it, true)))?;
    let rest = after(rest, "task").unwrap_or(rest);
    let task_id = Some(leading_name(rest)).filter(|id| !id.is_empty())?;
    let reason = rest[task_id.len()..].trim_start_matches([']', ')', '`', '*', ':', '.', ',', '-', ' ']);
    Some(ChatAnswer { task_id, reason: declines.then_some(reason) })
}

/// What follows these words and any brackets, if `text` starts with them.
fn after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(words.len())?;
    let trimmed = rest.trim_start_matches([' ', ':', '*', '`', '[', '(']);
    (start.eq_ignore_ascii_case(words) && trimmed.len() < rest.len()).then_some(trimmed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_read_on_any_line_with_or_without_its_emoji_and_brackets() {
        let table = [
            ("✅ Acknowledged T-1", Some(("T-1", None))),
            ("Hello.\n✅ Acknowledged task [T-1]. Starting now.", Some(("T-1", None))),
            ("**acknowledged** `task-1`.", Some(("task-1", None))),
            ("❌ Cannot accept [T-1]: no access: sorry", Some(("T-1", Some("no access: sorry")))),
            ("Cannot accept task T-1", Some(("T-1", Some("")))),
            ("I have not acknowledged T-1", None),
            ("> ✅ Acknowledged T-1", None),
            ("Acknowledged.", None),
            ("Acknowledgedé", None),
        ];
        for (content, expected) in table {
            assert_eq!(chat_answers(content).next().map(|it| (it.task_id, it.reason)), expected, "{content}");
        }
    }
}
