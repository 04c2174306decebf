//! A change file by file, and what a reviewer says about its lines.

use serde::{Deserialize, Serialize};

use super::code_block;
use crate::ids::AssignmentId;
use crate::{Refusal, limits};

pub const DIFF_FILES: usize = 1_000;
/// All the patches of one change. Past it, files are listed without theirs.
pub const DIFF_BYTES: usize = 8 * 1024 * 1024;
const PATH_BYTES: usize = 4_096;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FileDiff {
    pub path: String,
    /// Set if it was renamed.
    pub old_path: Option<String>,
    pub binary: bool,
    pub additions: u32,
    pub deletions: u32,
    /// Its hunks as git writes them, after any lines about its mode. Null if they are too large to keep.
    pub patch: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportDiff {
    pub assignment: AssignmentId,
    /// How many files were sent before these, which makes sending them again harmless.
    pub after: u32,
    pub files: Vec<FileDiff>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffLine<'a> {
    /// The start of a hunk, or a word on the file.
    Remark(&'a str),
    /// Each with its number, in the file that has it.
    Kept(u32, &'a str),
    Added(u32, &'a str),
    Removed(u32, &'a str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct LineComment {
    pub path: String,
    pub line: u32,
    /// Whether the line is one that was removed, and so is counted in the file as it was.
    #[serde(default)]
    pub removed: bool,
    /// What the line says.
    #[serde(default)]
    pub quote: String,
    pub text: String,
}

impl FileDiff {
    /// As it is kept, when the change's patches so far have taken `bytes`. Adds its own to those.
    pub fn fitted(mut self, bytes: &mut usize) -> Result<Self, Refusal> {
        self.old_path
            .iter()
            .chain([&self.path])
            .try_for_each(|it| limits::short_prose("path", it, PATH_BYTES).map(drop))?;
        self.patch =
            self.patch.map(|patch| patch.replace('\0', "\u{fffd}")).filter(|it| *bytes + it.len() <= DIFF_BYTES);
        *bytes += self.patch.as_ref().map_or(0, String::len);
        Ok(self)
    }

    pub fn lines(&self) -> impl Iterator<Item = DiffLine<'_>> {
        let (mut old, mut new) = (0_u32, 0_u32);
        let step = |count: &mut u32| std::mem::replace(count, count.saturating_add(1));
        self.patch.iter().flat_map(|patch| patch.lines()).map(move |line| match line.split_at_checked(1) {
            Some(("+", text)) => DiffLine::Added(step(&mut new), text),
            Some(("-", text)) => DiffLine::Removed(step(&mut old), text),
            Some((" ", text)) => {
                step(&mut old);
                DiffLine::Kept(step(&mut new), text)
            }
            _ => {
                (old, new) = hunk_start(line).unwrap_or((old, new));
                DiffLine::Remark(line)
            }
        })
    }
}

/// From `@@ -12,7 +14,9 @@`.
fn hunk_start(line: &str) -> Option<(u32, u32)> {
    let first = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" +")?;
    first(old).zip(first(new))
}

impl LineComment {
    pub fn place(&self) -> String {
        format!("{}:{}{}", self.path, self.line, if self.removed { " (removed)" } else { "" })
    }

    /// A reason, and then the comments, as the agent is given them.
    pub fn spell_out(reason: Option<&str>, comments: &[Self]) -> String {
        let comments = comments.iter().map(|it| {
            let quoted = format!("{}\n{}", it.place(), limits::clipped(&it.quote, limits::TITLE_CHARS));
            format!("On this line:\n\n{}\n{}", code_block(&quoted), it.text)
        });
        let reason = reason.filter(|reason| !reason.trim().is_empty()).map(str::to_owned);
        reason.into_iter().chain(comments).collect::<Vec<_>>().join("\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::DiffLine::*;
    use super::*;

    #[test]
    fn lines_are_numbered_in_the_file_that_has_them() {
        let patch = "new mode 100755\n@@ -7,2 +9,3 @@ fn a()\n same\n--- gone\n+++ new\n+é\n@@ -40 +43 @@\n-x\n+y\n";
        let file = FileDiff { patch: Some(patch.into()), ..FileDiff::default() };
        let numbered: Vec<_> = file.lines().filter(|line| !matches!(line, Remark(_))).collect();
        let expected = [
            Kept(9, "same"),
            Removed(8, "-- gone"),
            Added(10, "++ new"),
            Added(11, "é"),
            Removed(40, "x"),
            Added(43, "y"),
        ];
        assert_eq!(numbered, expected);
    }
}
