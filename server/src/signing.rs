//! Credentials that the server signs in place of storing them. They are JWTs, and every node can check them.

use std::sync::Arc;

use baton_domain::members::Secret;
use baton_workflow::Error;
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use ring::hmac;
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
    /// Too old, or signed under a key that the server no longer has. Its holder should ask for another.
    Expired,
    Invalid,
}

#[derive(Clone)]
pub struct Signer(Arc<Keys>);

struct Keys {
    id: String,
    encoding: EncodingKey,
    decoding: DecodingKey,
}

impl Signer {
    /// The key is derived from the server's secret key, so that reading the database is not enough to sign.
    pub fn of(Secret(secret_key): &Secret) -> Self {
        let derive =
            |purpose: &str| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret_key.as_bytes()), purpose.as_bytes());
        let (key, id) = (derive("Baton's signing key"), hex::encode(&derive("Baton's signing key's id").as_ref()[..4]));
        Self(Arc::new(Keys {
            id,
            encoding: EncodingKey::from_secret(key.as_ref()),
            decoding: DecodingKey::from_secret(key.as_ref()),
        }))
    }

    pub fn sign<G: Grant>(&self, grant: G, expires: Timestamp) -> Result<String, Error> {
        let claims = Claims { aud: G::AUDIENCE.to_owned(), exp: expires.as_second(), grant };
        let header = Header { kid: Some(self.0.id.clone()), ..Header::new(Algorithm::HS256) };
        jsonwebtoken::encode(&header, &claims, &self.0.encoding)
            .map_err(|cause| Error::Fault(format!("cannot sign a credential: {cause}")))
    }

    pub fn verify<G: Grant>(&self, jwt: &str, now: Timestamp) -> Result<G, Rejection> {
        if jsonwebtoken::decode_header(jwt).or(Err(Rejection::Invalid))?.kid.as_ref() != Some(&self.0.id) {
            return Err(Rejection::Expired);
        }
        let mut validation = Validation::new(Algorithm::HS256);
        validation.set_audience(&[G::AUDIENCE]);
        // The library would judge this by the system's clock.
        validation.validate_exp = false;
        let claims: Claims<G> =
            jsonwebtoken::decode(jwt, &self.0.decoding, &validation).or(Err(Rejection::Invalid))?.claims;
        if now.as_second() < claims.exp { Ok(claims.grant) } else { Err(Rejection::Expired) }
    }
}
