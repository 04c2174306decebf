//! The text that goes into a command, and what is made of the text that comes out.

use baton_domain::assignments::Briefing;
use baton_domain::coding::{Check, code_block};
use baton_domain::limits::{self, SUMMARY_CHARS, TEXT_BYTES};

use super::Runner;
use super::git::Worktree;

const CUT: &str = "\n\n[Cut here: a result can have 256 KB at most. Put longer output in $BATON_ARTIFACTS.]";

/// The channel's latest messages, if it has any, the assignment, and what the runner does around it.
pub fn prompt(briefing: &Briefing, runner: &Runner, worktree: Option<&Worktree>) -> String {
    // The last message only repeats the description.
    let context = briefing.messages.split_last().map_or(&[][..], |(_, context)| context);
    let mut prompt = String::new();
    if !context.is_empty() {
        prompt += "# Earlier in the channel\n\n";
        prompt.extend(context.iter().map(|message| format!("{}: {}\n\n", message.name, message.content)));
    }
    let terms = [
        worktree.map(|it| {
            format!(
                "You are in a git worktree of your own, on the branch {}. Stay on it, and do not push. What you leave \
             uncommitted is committed for you.",
                it.branch()
            )
        }),
        worktree.filter(|it| !it.conflicts.is_empty()).map(|it| {
            format!(
                "A merge into your branch has stopped at conflicts. Resolve them first, in:\n\n{}",
                code_block(&it.conflicts.join("\n"))
            )
        }),
        worktree
            .and_then(|it| it.disorder.as_ref())
            .map(|why| format!("Earlier work could not be committed. Put that right first. {why}")),
        runner.checker.as_ref().map(|it| format!("Your work is checked with:\n\n{}", code_block(&it.command))),
        runner.acp.as_ref().map(|_| {
            "End your turn with your result as your last message: that completes the assignment. If you cannot do it, \
             call Baton's `complete_assignment` with the status `failed`. To ask a person, call `escalate_assignment`."
                .to_owned()
        }),
    ];
    let terms: Vec<_> = terms.iter().flatten().map(|term| term.trim_end()).collect();
    let terms =
        if terms.is_empty() { String::new() } else { format!("\n# How this run works\n\n{}\n", terms.join("\n\n")) };
    prompt + "# Assignment\n\n" + &briefing.description + "\n" + &terms
}

pub fn failed_check(Check { command, output, .. }: &Check) -> String {
    format!(
        "\n# The check failed\n\n{}\nFix the cause. Its output ended with:\n\n{}",
        code_block(command),
        code_block(output)
    )
}

/// `output` and then `remarks`, in a form that the server takes.
pub fn result(output: &str, remarks: &[String]) -> String {
    let remarks: String = remarks.iter().flat_map(|remark| ["\n\n", remark]).collect();
    let (remarks, mut output) = (printable(&limits::clipped(&remarks, SUMMARY_CHARS)), printable(output));
    let room = TEXT_BYTES - remarks.len();
    if output.len() > room {
        output.truncate(output.floor_char_boundary(room - CUT.len()));
        output += CUT;
    }
    output.trim_end().to_owned() + &remarks
}

/// Without colour codes. The server refuses NUL, and the other control characters take six bytes each of a frame.
pub fn printable(text: &str) -> String {
    let is_stray = |c: char| c.is_ascii_control() && !c.is_ascii_whitespace();
    console::strip_ansi_codes(text).replace(is_stray, "\u{fffd}").replace('\x0c', "\n")
}
