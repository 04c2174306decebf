//! Moves the bars of a timeline, by dragging and with the arrow keys.
//!
//! The server draws them. Until its next drawing arrives, they are put where the edits under way say.

use baton_domain::schedule::{Dates, Grip};
use baton_domain::tickets::TicketRow;
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use web_sys::{Element, Event};

use super::timeline::Bars;
use crate::tickets::{Edit, Editor, Edits, use_edits};
use crate::ui::dom::{self, find_all, find_in, hit};
use crate::ui::{days, effect};

/// The bars that can be moved.
const BAR: &str = ".bar[tabindex]";

#[derive(Clone, PartialEq)]
struct Drag {
    ticket: TicketRow,
    grip: Grip,
    from_x: i32,
    days: i64,
}

#[derive(Clone, Copy)]
struct Rescheduling {
    bars: Signal<Bars>,
    edits: Edits,
    drag: RwSignal<Option<Drag>>,
    /// The ticket that `editor` edits.
    held: RwSignal<Vec<TicketRow>>,
    editor: Editor,
}

pub fn reschedulable(bars: Signal<Bars>, may_edit: bool, picture: AnyView) -> AnyView {
    let held = RwSignal::default();
    let this =
        Rescheduling { bars, edits: use_edits(), drag: RwSignal::new(None), held, editor: Editor::new(held.into()) };
    effect(move || {
        let places = this.places();
        request_animation_frame(move || places.iter().for_each(Place::show));
    });
    effect(move || {
        if may_edit {
            dom::listen("pointerdown", move |event| this.pick_up(&event));
            dom::listen("pointermove", move |event| this.pull(&event));
            dom::listen("pointerup", move |_: Event| this.let_go());
            dom::listen("pointercancel", move |_: Event| this.drag.set(None));
        }
    });
    view! { <div on:keydown=move |event| untrack(|| this.step(&event))>{picture}</div> }.into_any()
}

impl Rescheduling {
    fn pick_up(self, event: &MouseEvent) {
        let Some(ticket) = self.ticket_at(event).filter(|_| event.button() == 0) else { return };
        let ends = [(".bar-start", Grip::Start), (".bar-end", Grip::End)];
        let grip = ends.into_iter().find(|(end, _)| hit(event, end).is_some()).map_or(Grip::Whole, |(_, grip)| grip);
        self.drag.set(Some(Drag { ticket, grip, from_x: event.client_x(), days: 0 }));
    }

    fn pull(self, event: &MouseEvent) {
        let Some(drag) = self.drag.get_untracked() else { return };
        let (pixels, day) = (i64::from(event.client_x() - drag.from_x), self.bars.read_untracked().calendar.day_width);
        let days = (pixels + day / 2).div_euclid(day);
        if days != drag.days {
            self.drag.set(Some(Drag { days, ..drag }));
        }
    }

    /// The ticket is as it was picked up, so someone else's change meanwhile is a conflict and is not overwritten.
    fn let_go(self) {
        let Some(Drag { ticket, grip, days, .. }) = self.drag.get_untracked() else { return };
        self.drag.set(None);
        if days != 0 {
            untrack(|| self.shift(self.editor, ticket, grip, days));
        }
    }

    fn step(self, event: &KeyboardEvent) {
        let Some(ticket) = self.ticket_at(event).filter(|_| !event.ctrl_key() && !event.meta_key() && !event.alt_key())
        else {
            return;
        };
        let grip = if event.shift_key() { Grip::End } else { Grip::Whole };
        match event.key().as_str() {
            "ArrowLeft" => self.shift(self.editor.quiet(), ticket, grip, -1),
            "ArrowRight" => self.shift(self.editor.quiet(), ticket, grip, 1),
            "ArrowUp" => focus_next(event, find_all(BAR).into_iter().rev()),
            "ArrowDown" => focus_next(event, find_all(BAR).into_iter()),
            "Escape" if self.drag.read().is_some() => self.drag.set(None),
            _ => return,
        }
        event.prevent_default();
    }

    fn shift(self, editor: Editor, ticket: TicketRow, grip: Grip, days: i64) {
        let before = self.edits.over(&ticket).dates();
        let after = before.moved(grip, days, self.bars.read().calendar.today);
        if after != before {
            self.held.set(vec![ticket]);
            editor.apply(Edit::Dates(after));
        }
    }

    fn ticket_at(self, event: &Event) -> Option<TicketRow> {
        let id = hit(event, BAR)?.id();
        let key = id.strip_prefix("bar-")?;
        self.bars.read_untracked().tickets.iter().find(|ticket| ticket.key == key).cloned()
    }

    fn places(self) -> Vec<Place> {
        let (bars, drag) = (self.bars.read(), self.drag.read());
        let place = |saved: &TicketRow| {
            let (dates, drag) = (self.edits.over(saved).dates(), drag.as_ref());
            let dates = match drag.filter(|drag| drag.ticket.id == saved.id && drag.days != 0) {
                Some(drag) => dates.moved(drag.grip, drag.days, bars.calendar.today),
                None => dates,
            };
            Place { id: format!("bar-{}", saved.key), ends: bars.calendar.ends(dates), dates }
        };
        bars.tickets.iter().map(place).collect()
    }
}

struct Place {
    id: String,
    ends: (i64, i64),
    dates: Dates,
}

impl Place {
    fn show(&self) {
        let Some(bar) = document().get_element_by_id(&self.id) else { return };
        let ((left, right), words) = (self.ends, in_words(self.dates));
        if let Some(label) = find_in(&bar, "text").filter(|label| label.text_content().as_ref() != Some(&words)) {
            label.set_text_content(Some(&words));
            _ = bar.set_attribute("aria-valuetext", &words);
        }
        _ = bar.set_attribute("x", &left.to_string());
        _ = bar.set_attribute("width", &(right - left).to_string());
    }
}

pub fn in_words(dates: Dates) -> String {
    days(dates).unwrap_or("No dates".into())
}

fn focus_next(event: &Event, bars: impl Iterator<Item = Element>) {
    let here = hit(event, BAR);
    if let Some(next) = bars.skip_while(|bar| Some(bar) != here.as_ref()).nth(1) {
        dom::focus(&next);
        dom::reveal(&next);
    }
}
