//! The items of task lists, named so that a page can tick one in a text that has changed since it was shown.

use std::collections::HashMap;

use baton_domain::limits;
use baton_domain::prose::parse;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::{TASK_BOX, TICKED, digest};

#[derive(Default)]
pub struct Task {
    /// From its words if no other task has the same. If one has, only its place tells them apart, and so the id holds
    /// for just this text, ticks aside.
    id: String,
    words: String,
    done: bool,
    /// The offset of the character between its brackets.
    mark: usize,
}

impl Task {
    pub(super) fn checkbox(&self) -> String {
        let ticked = if self.done { TICKED } else { "" };
        let label = ammonia::clean_text(&limits::headline(if self.words.is_empty() { "Task" } else { &self.words }));
        format!(r#"{TASK_BOX}{ticked}data-task="{}" aria-label="{label}" disabled=""> "#, self.id)
    }
}

/// In the order of the text. The parser finds them, so nothing that only looks like one counts.
pub(super) fn of(markdown: &str) -> Vec<Task> {
    let (mut tasks, mut in_task) = (Vec::<Task>::new(), false);
    for (event, range) in parse(markdown).into_offset_iter() {
        match (event, tasks.last_mut().filter(|_| in_task)) {
            (Event::TaskListMarker(done), _) => {
                tasks.push(Task { done, mark: range.end - "x]".len(), ..Task::default() });
                in_task = true;
            }
            (Event::Text(text) | Event::Code(text) | Event::InlineHtml(text), Some(task)) => task.words.push_str(&text),
            (Event::SoftBreak | Event::HardBreak, Some(task)) => task.words.push(' '),
            (Event::Start(Tag::List(_) | Tag::CodeBlock(_)) | Event::End(TagEnd::Paragraph | TagEnd::Item), _) => {
                in_task = false;
            }
            _ => {}
        }
    }

    let (mut unticked, mut uses) = (markdown.as_bytes().to_vec(), HashMap::<String, usize>::new());
    for task in &tasks {
        unticked[task.mark] = b' ';
        *uses.entry(task.words.clone()).or_default() += 1;
    }
    let whole = digest(unticked);
    for task in &mut tasks {
        task.id = if uses[&task.words] == 1 { digest(&task.words) } else { digest((&whole, task.mark)) };
    }
    tasks
}

/// The text with that task ticked or not, unless it no longer has the task.
pub fn ticked(markdown: &str, id: &str, done: bool) -> Option<String> {
    let task = of(markdown).into_iter().find(|task| task.id == id)?;
    if task.done == done {
        return Some(markdown.to_owned());
    }
    Some([markdown.get(..task.mark)?, if done { "x" } else { " " }, markdown.get(task.mark + 1..)?].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ticks the task that was `index`th in `shown`, in the text as it is `now`.
    fn tick(shown: &str, index: usize, now: &str) -> Option<String> {
        ticked(now, &of(shown)[index].id, true)
    }

    #[test]
    fn each_box_changes_its_own_mark_and_no_look_alike() {
        let text = "```\n- [ ] a\n```\n\n    - [ ] a\n\né `- [ ] a`\n\n- [?] a\r\n  - [?] a\n\t1. [?] **é** [ ] b\n\n\
                    > *   [?] a\n>\n>     more\n\n- \\[ ] a\n-\t[?] tab\n- [?] \n- [?] # heading";
        let (blank, marks) = (text.replace('?', " "), text.match_indices('?'));
        assert_eq!(of(&blank).len(), marks.clone().count());
        for (index, (at, _)) in marks.enumerate() {
            assert_eq!(tick(&blank, index, &blank), Some(format!("{}x{}", &blank[..at], &blank[at + 1..])));
        }
    }

    #[test]
    fn a_task_is_found_in_a_changed_text_only_if_it_is_surely_the_same() {
        for (shown, now, expected) in [
            ("- [ ] a\n- [ ] b", "New\n- [ ] b\n- [x] a", Some("New\n- [x] b\n- [x] a")),
            ("- [ ] a\n- [ ] b", "- [ ] a\n- [X] b", Some("- [ ] a\n- [X] b")),
            ("- [ ] a\n- [ ] b", "- [ ] a\n- [ ] c", None),
            ("- [ ] a\n- [ ] b", "- [ ] b\n- [ ] b", None),
            ("- [ ] a\n- [ ] a", "- [x] a\n- [ ] a", Some("- [x] a\n- [x] a")),
            ("- [ ] a\n- [ ] a", "- [ ] a\n- [ ] a\n- [ ] a", None),
        ] {
            assert_eq!(tick(shown, 1, now).as_deref(), expected, "{now}");
        }
    }
}
