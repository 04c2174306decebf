//! Credentials that the server signs in place of storing them. They are JWTs, and every node can check them.

use std::sync::Arc;

use baton_workflow::{Baton, Error};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// What a signed credential says.
pub trait Grant: Serialize + DeserializeOwned {
    /// Keeps one kind of grant from passing as another.
    const AUDIENCE: &str;
}

#[derive(Serialize, Deserialize)]
struct Claims<G> {
    aud: String,
    exp: i64,
    #[serde(flatten)]
    grant: G,
}

pub enum Rejection {
    /// Genuine, but too old.
    Expired,
    Invalid,
}

#[derive(Clone)]
pub struct Signer(Arc<(EncodingKey, DecodingKey)>);

impl Signer {
    pub async fn of(baton: &Baton) -> Result<Self, Error> {
        let key = baton.shared_secret("signing").await?;
        Ok(Self(Arc::new((EncodingKey::from_secret(key.as_bytes()), DecodingKey::from_secret(key.as_bytes())))))
    }

    pub fn sign<G: Grant>(&self, grant: G, expires: Timestamp) -> Result<String, Error> {
        let claims = Claims { aud: G::AUDIENCE.to_owned(), exp: expires.as_second(), grant };
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.0.0)
            .map_err(|cause| Error::Fault(format!("cannot sign a credential: {cause}")))
    }

    pub fn verify<G: Grant>(&self, jwt: &str, now: Timestamp) -> Result<G, Rejection> {
        let mut validation = Validation::new(Algorithm::HS256);
        validation.set_audience(&[G::AUDIENCE]);
        // The library would judge this by the system's clock.
        validation.validate_exp = false;
        let claims: Claims<G> = jsonwebtoken::decode(jwt, &self.0.1, &validation).or(Err(Rejection::Invalid))?.claims;
        if now.as_second() < claims.exp { Ok(claims.grant) } else { Err(Rejection::Expired) }
    }
}
