//! Gives Baton's own parsers good input that has been damaged at random. None may panic or fail with a fault.
//!
//! The cases are the same on every run. With `BATON_FUZZ_SECONDS`, each test draws fresh ones for that long.

use std::time::{Duration, Instant};

use baton_domain::import::ImportOptions;
use jiff::tz::TimeZone;
use proptest::{prelude::*, sample::Index, strategy::ValueTree, test_runner::TestRunner};

use crate::shorthand::*;

/// What parsers split on, and what changes its length when its case does.
const SHARP: &[&str] = &[
    "\"",
    ",",
    ";",
    "\t",
    "\n",
    "\r\n",
    "\0",
    "{",
    "}",
    "[",
    "]",
    "|",
    "\\",
    "@",
    "/",
    ":",
    "-",
    ".",
    " ",
    "*",
    "`",
    "null",
    "-1",
    "0",
    "99999999999999999999",
    "9999",
    "İ",
    "ß",
    "語",
    "😀",
    "\u{301}",
    "\u{feff}",
    "\u{2028}",
    "{code}",
    "h1. ",
];

/// One of the samples, with up to five stretches replaced: by nothing, a sharp piece, any character, or a part of a sample.
fn damaged(samples: &'static [&'static str]) -> impl Strategy<Value = String> {
    let sample = || prop::sample::select(samples);
    let part = (sample(), any::<Index>(), 1..40_usize)
        .prop_map(|(text, at, length)| text.chars().skip(at.index(text.chars().count())).take(length).collect());
    let piece = prop_oneof![Just(String::new()), prop::sample::select(SHARP).prop_map(String::from), ".", part];
    (sample(), prop::collection::vec((any::<Index>(), 0..6_usize, piece), 0..6)).prop_map(|(text, edits)| {
        let mut text: Vec<_> = text.chars().collect();
        for (at, length, piece) in edits {
            let at = at.index(text.len() + 1);
            text.splice(at..text.len().min(at + length), piece.chars());
        }
        text.into_iter().collect()
    })
}

/// Names the case that was being tried, if the test fails.
struct Case(String);

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the input was {:?}", self.0);
        }
    }
}

fn cases(samples: &'static [&'static str], quick: usize) -> impl Iterator<Item = Case> {
    let seconds = std::env::var("BATON_FUZZ_SECONDS").ok().map(|seconds| seconds.parse().unwrap());
    let end = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let mut runner = if end.is_some() { TestRunner::default() } else { TestRunner::deterministic() };
    let strategy = damaged(samples);
    (0..).map_while(move |count| {
        if end.map_or(count == quick, |end| Instant::now() > end) {
            println!("{count} cases like {:.30?}", samples[0]);
            return None;
        }
        Some(Case(strategy.new_tree(&mut runner).unwrap().current()))
    })
}

#[test]
fn commands_and_mentions() {
    const SAMPLES: &[&str] =
        &["/assign @bot: Count these", "/escalate @bot.2 stuck", "/CANCEL @bot", "`@no` @ada, **http://a.b/_c_** é。"];
    for case in cases(SAMPLES, 3_000) {
        if let Ok(Some(SlashCommand::Assign { agent, description })) = SlashCommand::parse(&case.0) {
            assert!(!agent.as_str().is_empty() && !description.is_empty());
        }
        let whole = baton_domain::prose::with_whole_addresses(&case.0);
        assert_eq!(whole.replace(['<', '>'], ""), case.0.replace(['<', '>'], ""));
        assert!(baton_domain::prose::mentioned(&case.0, &[]).is_empty());
    }
}

#[test]
fn deadlines() {
    const SAMPLES: &[&str] = &[
        "2026-03-08T02:30:00-08:00",
        "2026-03-08T02:30",
        "2026-12-31",
        "in 90 minutes",
        "1y 2mo",
        "PT2H",
        "tomorrow 9am",
        "sunday at 2:30",
        "by 12:30 pm on friday",
    ];
    let (now, zone) = ("2026-03-02T09:00:00Z".parse().unwrap(), TimeZone::get("America/Los_Angeles").unwrap());
    for case in cases(SAMPLES, 3_000) {
        assert!(parse_deadline(&case.0, now, &zone).ok().is_none_or(|deadline| deadline > now));
    }
}

#[test]
fn acknowledgements() {
    const SAMPLES: &[&str] = &["✅ Acknowledged task [T-1].", "Hello\n❌ Cannot accept `T-1`: no access"];
    for case in cases(SAMPLES, 3_000) {
        assert!(chat_answers(&case.0).all(|answer| !answer.task_id.is_empty() && case.0.contains(answer.task_id)));
    }
}

const FILES: &[&str] = &[
    "Summary,Issue key,Issue id,Parent id,Status,Labels,Created,Due date,Description,Comment,Outward issue link (Blocks)\n\
     Doors,SHOP-1,101,,Done,door,13/Mar/25 4:05 PM,14/Mar/25,\"h1. *Plan* [a|https://example.com]\n||a||b||\n\
     {code:sh}x{code}\n# {{one}}\",14/Mar/25 9:00 AM;ada;Fine,SHOP-2\nHinge,SHOP-2,102,101,To Do,,,,,,\n",
    "ID,Team,Title,Status,Priority,Project,Labels,Created,Parent issue,Blocked by\n\
     ENG-1,Shop,Doors,Todo,Urgent,Launch,\"a, b\",Thu Mar 13 2025 16:05:00 GMT+0000 (GMT),ENG-2,ENG-2\n\
     ENG-2,Shop,Hinge,Canceled,Low,,,2025-03-14T09:00:00.000Z,,\n",
    "sep=;\nTitle;Status;Due date;Assignee\nDoors;done;13.03.2025;owner@example.com\nHinge;open;14/1/25 9:00 PM;\n",
    r#"[{"number":7,"html_url":"https://github.com/acme/shop/issues/7","title":"Hinge","body":null,"state":"closed",
     "labels":[{"name":"door"}],"milestone":{"title":"One"},"created_at":"2025-03-13T16:05:00Z"}]"#,
    concat!(
        r#"{"id":"x-1","title":"Door","status":"open","priority":1,"issue_type":"epic","created_at":"2025-03-13T16:05:00Z"}"#,
        "\n",
        r#"{"id":"x-2","title":"Hinge","status":"closed","comments":[{"id":1,"author":"ada","text":"Fine"}],"#,
        r#""dependencies":[{"depends_on_id":"x-1","type":"parent-child"},{"depends_on_id":"x-1","type":"blocks"}]}"#,
    ),
    concat!(
        r#"{"type":"baton_export","version":1,"workspace_id":"01900000-0000-7000-8000-000000000000","workspace":"a"}"#,
        "\n",
        r#"{"type":"ticket","key":"ACME-2","number":2,"title":"Oil the hinge","description":"","status":"done""#,
        r#","raw_status":"done","priority":"low","labels":["chore"],"due_date":"2026-03-25","url":null"#,
        r#","origin":{"provider":"csv","key":"Oil the hinge"},"created_at":"2026-12-27T11:32:48.274526Z""#,
        r#","updated_at":"2026-12-27T11:32:48.274526Z","started_at":null,"blocked_at":null"#,
        r#","finished_at":"2026-12-27T11:32:48.274526Z","error_message":null,"assignee":null,"creator":null"#,
        r#","project":null,"linked_prs":[],"budget_cents":null,"relations":[],"collaborators":[],"comments":[]}"#,
        "\n",
        r#"{"type":"end"}"#,
    ),
];

#[tokio::test]
async fn importers() {
    let options = ImportOptions::default();
    for file in FILES {
        assert_ne!(baton_connectors::read(file.as_bytes(), &options).expect(file).tickets, []);
    }
    let app = Fixture::new(Backend::Sqlite).await;
    let importer = app.system_actor("acme", Via::Import).await.unwrap();
    for (number, case) in cases(FILES, 500).enumerate() {
        // A dry run does all that an import does, and takes far longer than the reading.
        if let (Ok(import), 0) = (baton_connectors::read(case.0.as_bytes(), &options), number % 10) {
            let outcome = app.import(&importer, import, true, |_, _| ()).await;
            assert!(matches!(outcome, Ok(_) | Err(Error::Refused(_))), "{outcome:?}");
        }
    }
}
