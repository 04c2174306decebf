//! Slows guessing at passwords: past a few failures, each further attempt must wait twice as long.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;

/// Kept short, because anyone can fail on purpose in another's name.
const LONGEST_WAIT_SECONDS: i64 = 60;
const MEMORY_SECONDS: i64 = 15 * 60;

#[derive(Default)]
pub struct Throttle(Mutex<HashMap<Subject, Failures>>);

#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Account(String),
    Address(IpAddr),
}

struct Failures {
    count: u32,
    last: i64,
}

impl Subject {
    fn account(email: &str) -> Self {
        Self::Account(email.trim().chars().take(320).collect::<String>().to_lowercase())
    }

    /// A whole office can be behind one address.
    fn free_attempts(&self) -> u32 {
        match self {
            Self::Account(_) => 5,
            Self::Address(_) => 20,
        }
    }
}

impl Throttle {
    /// Admits an attempt or gives the seconds to wait. The attempt counts as failed until it is forgiven,
    /// so many sent at once gain nothing.
    pub fn admit(&self, email: &str, address: Option<IpAddr>, now: Timestamp) -> Result<(), i64> {
        let subjects: Vec<_> = address.map(Subject::Address).into_iter().chain([Subject::account(email)]).collect();
        let now = now.as_second();
        let mut failures = self.failures();
        failures.retain(|_, failures| now - failures.last < MEMORY_SECONDS);

        let wait = |subject| {
            let Failures { count, last } = failures.get(subject)?;
            let excess = count.checked_sub(Subject::free_attempts(subject))?;
            Some(last + 2_i64.saturating_pow(excess + 1).min(LONGEST_WAIT_SECONDS) - now)
        };
        if let Some(seconds @ 1..) = subjects.iter().filter_map(wait).max() {
            return Err(seconds);
        }
        for subject in subjects {
            let failures = failures.entry(subject).or_insert(Failures { count: 0, last: now });
            *failures = Failures { count: failures.count + 1, last: now };
        }
        Ok(())
    }

    /// Clears the account. The address keeps its other failures, or one good password would pay for endless guesses.
    pub fn forgive(&self, email: &str, address: Option<IpAddr>) {
        let mut failures = self.failures();
        failures.remove(&Subject::account(email));
        if let Some(failures) = address.and_then(|address| failures.get_mut(&Subject::Address(address))) {
            failures.count = failures.count.saturating_sub(1);
        }
    }

    fn failures(&self) -> MutexGuard<'_, HashMap<Subject, Failures>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn address(n: u8) -> Option<IpAddr> {
        Some([192, 0, 2, n].into())
    }

    #[test]
    fn an_account_is_slowed_from_any_address_and_the_wait_doubles() {
        let throttle = Throttle::default();
        (0..5).for_each(|n| throttle.admit("a@example.com", address(n), at(0)).unwrap());
        assert_eq!(throttle.admit(" A@example.com", address(9), at(0)), Err(2));
        assert_eq!(throttle.admit("a@example.com", address(9), at(2)), Ok(()));
        assert_eq!(throttle.admit("a@example.com", address(9), at(2)), Err(4));
    }

    #[test]
    fn an_address_is_slowed_across_accounts_despite_a_good_password() {
        let throttle = Throttle::default();
        for n in 0..20 {
            throttle.admit("own@example.com", address(1), at(0)).unwrap();
            throttle.forgive("own@example.com", address(1));
            throttle.admit(&format!("{n}@example.com"), address(1), at(0)).unwrap();
        }
        assert_eq!(throttle.admit("next@example.com", address(1), at(0)), Err(2));
        assert_eq!(throttle.admit("next@example.com", address(2), at(0)), Ok(()));
    }
}
