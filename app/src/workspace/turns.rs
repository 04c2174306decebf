//! Lets a page's writes go one at a time, strictly in the order in which they asked. The mutex of `futures` wakes its
//! waiters in any order, and a later edit of a field could then be overwritten by an earlier one.

use std::collections::VecDeque;

use futures::channel::oneshot;
use leptos::prelude::*;

/// Those that wait. There is no queue while nobody has the turn.
#[derive(Clone, Default)]
pub struct Turns(ArcStoredValue<Option<VecDeque<oneshot::Sender<Turn>>>>);

/// Passes on when it is dropped, even if whoever waited for it has gone and never took it.
pub struct Turn(Turns);

impl Turns {
    pub async fn take(&self) -> Option<Turn> {
        let (give, given) = oneshot::channel();
        match &mut *self.0.write_value() {
            Some(queue) => queue.push_back(give),
            free => {
                *free = Some(VecDeque::new());
                return Some(Turn(self.clone()));
            }
        }
        given.await.ok()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let Turns(queue) = &self.0;
        let next = queue.write_value().as_mut().and_then(VecDeque::pop_front);
        match next {
            Some(next) => _ = next.send(Self(self.0.clone())),
            None => queue.set_value(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn turns_come_in_order_however_waiters_come_and_go() {
        let turns = Turns::default();
        let wait = || {
            let mut waiter = Box::pin(turns.take());
            assert!((&mut waiter).now_or_never().is_none());
            waiter
        };
        let first = turns.take().now_or_never().unwrap();
        let (second, gone, mut third) = (wait(), wait(), wait());
        drop((gone, first));
        let second = second.now_or_never().unwrap();
        let mut fourth = wait();
        drop(second);
        assert!((&mut fourth).now_or_never().is_none() && (&mut third).now_or_never().is_some());
        assert!(fourth.now_or_never().is_some());
        assert!(turns.take().now_or_never().is_some());
    }
}
