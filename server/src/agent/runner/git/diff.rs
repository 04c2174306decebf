//! Reads what a branch changes, and sends it in frames that the server takes.

use anyhow::Result;
use baton_domain::coding::{Branch, DIFF_BYTES, DIFF_FILES, FileDiff};

use super::command::{Git, names};
use crate::agent::runner::run::Run;
use crate::bridge::frames::FromAgent;

/// Of JSON, for one file and for one frame.
const FRAME_BYTES: usize = 1_000_000;
const MOST_LINES: u32 = 50_000;
/// Whatever the person's own settings are.
const DIFF: [&str; 7] =
    ["diff", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--submodule=short"];

/// Counts the files and lines into `branch`.
pub async fn report(git: &Git, fork: &str, branch: &mut Branch, run: &Run<'_>) -> Result<()> {
    let range = [fork, &branch.commit];
    let files = listed(&git.read(&[&DIFF[..], &["--numstat", "-z"], &range].concat()).await?);
    branch.files = files.len() as u32;
    for file in &files {
        branch.additions = branch.additions.saturating_add(file.additions);
        branch.deletions = branch.deletions.saturating_add(file.deletions);
    }

    let (mut frames, mut in_frame, mut in_all) = (Vec::<Vec<FileDiff>>::new(), FRAME_BYTES, 0);
    for mut file in files.into_iter().take(DIFF_FILES) {
        if in_all < DIFF_BYTES && file.additions.saturating_add(file.deletions) <= MOST_LINES {
            let paths: Vec<_> =
                file.old_path.iter().chain([&file.path]).map(|path| format!(":(top,literal){path}")).collect();
            let paths: Vec<_> = paths.iter().map(String::as_str).collect();
            let patch = git.feed(&[&DIFF[..], &["--unified=3"], &range, &["--"], &paths].concat(), "").await?;
            file.patch = Some(run.secrets.mask(&without_names(&patch))).filter(|_| !patch.is_empty());
        }
        if width(&file) > FRAME_BYTES {
            file.patch = None;
        }
        let bytes = width(&file);
        (in_frame, in_all) = (in_frame + bytes, in_all + bytes);
        match frames.last_mut() {
            Some(frame) if in_frame <= FRAME_BYTES => frame.push(file),
            _ => {
                frames.push(vec![file]);
                in_frame = bytes;
            }
        }
    }
    let (assignment_id, mut after) = (run.job.briefing.assignment_id, 0);
    for files in frames {
        let count = files.len() as u32;
        run.report(FromAgent::Diff { assignment_id, after, files }).await?;
        after += count;
    }
    Ok(())
}

fn width(file: &FileDiff) -> usize {
    serde_json::to_vec(file).map_or(0, |json| json.len())
}

/// A renamed file has no name in its own entry, and both of its names after it. A binary one has `-` for its counts.
fn listed(numstat: &str) -> Vec<FileDiff> {
    let mut entries = names(numstat);
    let file = || {
        let (additions, rest) = entries.next()?.split_once('\t')?;
        let (deletions, path) = rest.split_once('\t')?;
        let (old_path, path) =
            if path.is_empty() { (entries.next().map(str::to_owned), entries.next()?) } else { (None, path) };
        let (binary, [additions, deletions]) =
            (additions == "-", [additions, deletions].map(|count| count.parse().unwrap_or(0)));
        Some(FileDiff { path: path.to_owned(), old_path, binary, additions, deletions, patch: None })
    };
    std::iter::from_fn(file).collect()
}

/// Of a header only the lines on the file's mode stay. A file that has become a link has two headers.
fn without_names(patch: &str) -> String {
    let mut is_in_header = false;
    let tells = |line: &&str| {
        is_in_header = line.starts_with("diff --git ") || is_in_header && !line.starts_with("@@");
        !is_in_header
            || ["old mode ", "new mode ", "new file mode ", "deleted file mode "].iter().any(|it| line.starts_with(it))
    };
    patch.split_inclusive('\n').filter(tells).collect()
}
