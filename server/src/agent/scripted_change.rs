//! The demo's made-up transcript and diff, which show what a coding agent's run looks like.

use anyhow::Result;
use baton_domain::coding::{Branch, Call, CallStatus, Check, DiffLine, FileDiff, PassageKind};

use super::transcript::Transcript;
use super::work::Job;
use crate::bridge::frames::FromAgent;

const PLAN: [&str; 3] = ["Read how a basket is priced", "Take a gift card off the total", "Run the tests"];
const TESTS: &str =
    "test_pays_part \x1b[32mPASSED\x1b[0m\ntest_never_below_zero \x1b[32mPASSED\x1b[0m\n\x1b[1;32m2 passed\x1b[0m";
const FILES: [(&str, &str); 2] = [
    (
        "shop/basket.py",
        "@@ -1,7 +1,11 @@
+# Scripted demo data: no coding agent ran, and there is no repository.
 class Basket:
-    def __init__(self, items):
+    def __init__(self, items, gift_card=None):
         self.items = items
+        self.gift_card = gift_card
\x20
     def total(self):
         cents = sum(item.cents for item in self.items)
+        if self.gift_card:
+            cents -= min(cents, self.gift_card.balance)
         return cents
",
    ),
    (
        "tests/test_gift_cards.py",
        "new file mode 100644
@@ -0,0 +1,5 @@
+def test_pays_part():
+    assert Basket([Item(900)], GiftCard(500)).total() == 400
+
+def test_never_below_zero():
+    assert Basket([Item(300)], GiftCard(500)).total() == 0
",
    ),
];

/// What the transcript says at each step of the script.
pub fn narrate(step: usize, transcript: &Transcript) {
    let call = |title: &str, text| {
        transcript.call(Call { id: step.to_string(), title: title.into(), status: CallStatus::Completed }, text)
    };
    if step == 0 {
        transcript.note(PassageKind::Notice, "This transcript is scripted. No model runs, and no file is touched.");
    }
    let plan =
        PLAN.iter().enumerate().map(|(index, it)| format!("- [{}] {it}\n", if index <= step { "x" } else { " " }));
    transcript.note(PassageKind::Plan, &plan.collect::<String>());
    match step {
        0 => call("Search for total()", "$ grep -rn 'def total' shop\nshop/basket.py:5:    def total(self):"),
        1 => {
            transcript.speak(
                PassageKind::Message,
                "`Basket.total` is the only place that adds prices, so the card goes there.",
            );
            call("Edit shop/basket.py", FILES[0].1);
        }
        _ => call("pytest", TESTS),
    }
}

/// Only work on a ticket has a change.
pub async fn report(job: &Job) -> Result<()> {
    let (Some(ticket), assignment_id) = (&job.briefing.ticket, job.briefing.assignment_id) else { return Ok(()) };
    let files = FILES.map(|(path, patch)| {
        let file = FileDiff { path: path.into(), patch: Some(patch.into()), ..FileDiff::default() };
        let count = |is_it: fn(&DiffLine) -> bool| file.lines().filter(is_it).count() as u32;
        let (additions, deletions) =
            (count(|it| matches!(it, DiffLine::Added(..))), count(|it| matches!(it, DiffLine::Removed(..))));
        FileDiff { additions, deletions, ..file }
    });
    let branch = Branch {
        name: format!("scripted/{}", ticket.key),
        base: "main (scripted)".into(),
        commit: baton_workflow::random_secret().chars().take(40).collect(),
        repository: None,
        files: files.len() as u32,
        additions: files.iter().map(|file| file.additions).sum(),
        deletions: files.iter().map(|file| file.deletions).sum(),
    };
    let check = Check { command: "pytest (scripted)".into(), passed: true, tries: 1, output: "2 passed".into() };
    job.client.request(FromAgent::Check { assignment_id, check }).await?;
    job.client.request(FromAgent::Diff { assignment_id, after: 0, files: files.into() }).await?;
    job.client.request(FromAgent::Branch { assignment_id, branch }).await.map(drop)
}
