//! The answer to a command, in its two forms: as its caller is shown it, and as it is kept for a repeat.

use serde::{Deserialize, Serialize};
use serde_json::{Result, json, to_string, to_value};

use crate::agents::*;
use crate::assignments::*;
use crate::audit::Redacted;
use crate::channels::*;
use crate::collaborators::*;
use crate::delegation::*;
use crate::handoffs::*;
use crate::import::*;
use crate::iterations::*;
use crate::labels::*;
use crate::links::*;
use crate::mail::*;
use crate::members::*;
use crate::pipelines::*;
use crate::plans::*;
use crate::projects::*;
use crate::scope::{Conceal, Veil};
use crate::sync::*;
use crate::teams::*;
use crate::templates::*;
use crate::tickets::*;
use crate::undo::*;
use crate::views::*;
use crate::webhooks::*;

/// An answer, parted into what may be kept and a secret that may not. Whatever can be serialized has no secret.
pub trait Storable {
    fn kept(&self) -> impl Serialize;

    /// The name of the secret's field, and the secret unless this is a repeat.
    fn secret(&self) -> Option<(&'static str, Option<&NewSecret>)>;

    /// Its JSON, with the secret.
    fn shown(&self) -> Result<String> {
        let Some((field, Some(NewSecret(secret)))) = self.secret() else { return to_string(&self.kept()) };
        let mut shown = to_value(self.kept())?;
        shown[field] = secret.as_str().into();
        to_string(&shown)
    }
}

impl<T: Serialize> Storable for T {
    fn kept(&self) -> impl Serialize {
        self
    }

    fn secret(&self) -> Option<(&'static str, Option<&NewSecret>)> {
        None
    }
}

impl<T: Serialize> Storable for Issued<T> {
    fn kept(&self) -> impl Serialize {
        &self.item
    }

    fn secret(&self) -> Option<(&'static str, Option<&NewSecret>)> {
        Some(("token", self.token.as_ref()))
    }
}

impl Storable for Joined {
    fn kept(&self) -> impl Serialize {
        self.0.as_ref().map(|issued| &issued.item)
    }

    fn secret(&self) -> Option<(&'static str, Option<&NewSecret>)> {
        self.0.as_ref()?.secret()
    }
}

impl Storable for JoinToken {
    fn kept(&self) -> impl Serialize {
        json!({ "token": null })
    }

    fn secret(&self) -> Option<(&'static str, Option<&NewSecret>)> {
        Some(("token", self.token.as_ref()))
    }
}

impl Storable for KeyedWebhook {
    fn kept(&self) -> impl Serialize {
        &self.webhook
    }

    fn secret(&self) -> Option<(&'static str, Option<&NewSecret>)> {
        Some(("secret", self.secret.as_ref()))
    }
}

macro_rules! declare {
    ($($name:ident($access:ident) -> $reply:ty,)+) => {
        /// The answer to the [`Command`](crate::Command) of the same name.
        #[derive(Clone, Debug, PartialEq, Deserialize)]
        pub enum Reply {
            $($name(Box<$reply>),)+
        }

        impl Reply {
            /// The JSON from which it is read again, less any secret.
            pub fn kept(&self) -> Result<String> {
                let (name, answer) = match self {
                    $(Self::$name(answer) => (stringify!($name), to_string(&<$reply as Storable>::kept(answer))?),)+
                };
                Ok(format!(r#"{{"{name}":{answer}}}"#))
            }

            /// The answer alone, without the command's name.
            pub fn shown(&self) -> Result<String> {
                match self {
                    $(Self::$name(answer) => <$reply as Storable>::shown(answer),)+
                }
            }

            /// Whether it repeats an answer that had a secret.
            pub fn lacks_secret(&self) -> bool {
                match self {
                    $(Self::$name(answer) => matches!(<$reply as Storable>::secret(answer), Some((_, None))),)+
                }
            }
        }

        impl Conceal for Reply {
            fn conceal(&mut self, veil: &mut Veil) {
                match self {
                    $(Self::$name(answer) => answer.conceal(veil),)+
                }
            }
        }
    };
}

crate::with_commands!(declare);
