//! A decision that is left for a day is repeated, and after another goes to the coordinator too.

use baton_domain::assignments::TimerKind;
use baton_domain::ids::InboxItemId;
use baton_domain::inbox::{DECISION_PATIENCE, InboxItem};
use baton_domain::members::Principal;
use jiff::Timestamp;

use super::sending::Filing;
use crate::Result;
use crate::command::Writer;
use crate::members::PRINCIPAL;
use crate::secrets::new_id;
use crate::store::Json;

impl Writer {
    pub async fn repeat_decision(&mut self, id: InboxItemId) -> Result<()> {
        let query = sql!(
            "SELECT {PRINCIPAL}, i.record, i.snoozed_until, i.about_id, i.ticket_id, i.project_id
             FROM @inbox i CROSS JOIN @principals p WHERE i.id = ? AND p.id = i.recipient_id",
            id
        );
        let found: Option<(Principal, Json<InboxItem>, Option<Timestamp>, Filing)> = self.db.first(query).await?;
        let Some((person, Json(item), snoozed_until, filing)) = found else { return Ok(()) };
        if let Some(due) = snoozed_until.map(|until| until + DECISION_PATIENCE).filter(|&due| due > self.now) {
            return self.set_timer(TimerKind::Decision, id, Some(due)).await;
        }
        match item.reminders {
            None => {
                self.remove_items(sql!("id = ?", id)).await?;
                self.put_to(&person, &InboxItem { reminders: Some(1), ..item }, filing).await
            }
            Some(1) => {
                let (coordinator, place) =
                    (self.coordinator().await?, self.place_of(item.channel.as_ref().map(|it| it.id)).await?);
                let second = self.one_who_sees(&coordinator, place, filing.project.as_slice()).await?;
                if second.id == person.id {
                    return Ok(());
                }
                self.put_to(&second, &InboxItem { id: new_id(), reminders: Some(2), ..item }, filing).await
            }
            Some(_) => Ok(()),
        }
    }
}
