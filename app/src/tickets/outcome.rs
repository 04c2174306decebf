//! How a change to several tickets is reported: once, however many they are.

use baton_domain::tickets::TicketRow;

use crate::ui::Toasts;

const MOST_KEYS: usize = 5;
const MOST_REASONS: usize = 2;

/// The key of one ticket, or the number of several.
pub fn subject<'a>(mut tickets: impl ExactSizeIterator<Item = &'a TicketRow>) -> String {
    match (tickets.len(), tickets.next()) {
        (1, Some(only)) => only.key.clone(),
        (count, _) => format!("{count} tickets"),
    }
}

/// The tickets that were not changed, and why.
#[derive(Default)]
pub struct Refusals {
    keys: Vec<String>,
    reasons: Vec<String>,
}

impl Refusals {
    pub fn add(&mut self, key: &str, reason: String) {
        self.keys.push(key.to_owned());
        if self.reasons.len() < MOST_REASONS && !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// `saved` is how many of the other tickets were changed.
    pub fn report(&self, toasts: Toasts, saved: usize) {
        if !self.is_empty() {
            toasts.failed(self.sentence(saved));
        }
    }

    fn sentence(&self, saved: usize) -> String {
        let (count, reasons) = (self.keys.len(), self.reasons.join(" "));
        if count + saved == 1 {
            return reasons;
        }
        let keys = self.keys[..count.min(MOST_KEYS)].join(", ");
        let more = if count > MOST_KEYS { ", …" } else { "" };
        format!("{count} of {} tickets could not be changed ({keys}{more}). {reasons}", count + saved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_refusals_make_one_short_sentence() {
        let mut refusals = Refusals::default();
        refusals.add("A-1", "Offline.".to_owned());
        assert_eq!(refusals.sentence(0), "Offline.");

        (2..=7).for_each(|number| refusals.add(&format!("A-{number}"), "Offline.".to_owned()));
        assert_eq!(refusals.sentence(2), "7 of 9 tickets could not be changed (A-1, A-2, A-3, A-4, A-5, …). Offline.");
    }
}
