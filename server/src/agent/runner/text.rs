//! The text that goes into a command, and what is made of the text that comes out.

use baton_domain::assignments::Briefing;
use baton_domain::limits::{self, SUMMARY_CHARS, TEXT_BYTES};

const CUT: &str = "\n\n[Cut here: a result can have 256 KB at most. Put longer output in $BATON_ARTIFACTS.]";

/// The channel's latest messages, if it has any, and then the assignment.
pub fn prompt(briefing: &Briefing) -> String {
    // The last message only repeats the description.
    let context = briefing.messages.split_last().map_or(&[][..], |(_, context)| context);
    let mut prompt = String::new();
    if !context.is_empty() {
        prompt += "# Earlier in the channel\n\n";
        prompt.extend(context.iter().map(|message| format!("{}: {}\n\n", message.name, message.content)));
    }
    prompt + "# Assignment\n\n" + &briefing.description + "\n"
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

/// The server refuses NUL, and the other control characters take six bytes each of a frame.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace(), "\u{fffd}").replace('\x0c', "\n")
}

/// Indented, since no text can break out of that as it can out of a fence.
pub fn code_block(lines: &[String]) -> String {
    lines.iter().flat_map(|line| line.split('\r')).flat_map(|line| ["    ", line, "\n"]).collect()
}
