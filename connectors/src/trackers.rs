//! Which code speaks to each tracker.

use std::sync::Arc;

use baton_domain::sync::{Connection, Provider};

use crate::github::Forge;
use crate::linear::Linear;
use crate::remote::{Credential, Gateway, Result, Tracker};

pub fn tracker(
    gateway: &Gateway,
    connection: &Connection,
    credential: Arc<dyn Credential>,
) -> Result<Box<dyn Tracker>> {
    let http = gateway.http(connection, credential)?;
    Ok(match connection.provider {
        Provider::GitHub | Provider::Gitea => Box::new(Forge::new(http, &connection.target)),
        Provider::Linear => Box::new(Linear::new(http, &connection.target)),
    })
}
