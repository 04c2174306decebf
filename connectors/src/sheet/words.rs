//! What trackers and teams call their statuses and priorities, beyond the words that Baton takes everywhere.

use baton_domain::tickets::{Priority, Status};

use super::table::plain;

pub fn status(name: &str) -> Option<Status> {
    Some(match plain(name).as_str() {
        "triage" | "icebox" | "deferred" | "someday" => Status::Backlog,
        "notstarted" | "unstarted" | "ready" | "planned" | "selectedfordevelopment" => Status::Open,
        "active" | "indevelopment" | "ongoing" => Status::InProgress,
        "onhold" | "waiting" => Status::Blocked,
        "codereview" | "underreview" | "readyforreview" | "qa" | "inqa" | "testing" => Status::InReview,
        "fixed" | "finished" | "released" | "shipped" => Status::Done,
        "duplicate" | "wontdo" | "rejected" | "declined" | "notplanned" | "cannotreproduce" => Status::Cancelled,
        other => other.parse().ok()?,
    })
}

pub fn priority(name: &str) -> Option<Priority> {
    Some(match plain(name).as_str() {
        "highest" | "blocker" | "critical" | "p0" => Priority::Urgent,
        "major" | "p1" => Priority::High,
        "p2" => Priority::Medium,
        "lowest" | "minor" | "trivial" | "p3" | "p4" => Priority::Low,
        _ => name.parse().ok()?,
    })
}
