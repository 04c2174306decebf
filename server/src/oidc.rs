//! An OpenID Connect provider, asked by the authorization code flow with PKCE.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use baton_domain::members::{Identity, Secret};
use futures::future::BoxFuture;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreProviderMetadata,
    CoreUserInfoClaims,
};
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use serde::{Deserialize, Serialize};
use url::Url;

pub const CALLBACK: &str = "/oidc/callback";
const PATIENCE: Duration = Duration::from_secs(10);

/// Baton as it is registered with the provider.
pub struct Registration {
    /// What the sign-in button calls the provider.
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<Secret>,
    /// Whether passwords are off.
    pub is_only_way: bool,
}

#[derive(Clone)]
pub struct Provider {
    registration: Arc<Registration>,
    issuer: IssuerUrl,
    callback: RedirectUrl,
    http: Http,
}

/// What ties the provider's answer to the browser that asked.
#[derive(Serialize, Deserialize)]
pub struct Challenge {
    pub state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

#[derive(Debug, Serialize, Deserialize)]
struct Extra {
    /// Entra ID's word that the owner of the address's domain is verified. It sends no `email_verified`.
    xms_edov: Option<serde_json::Value>,
}

impl AdditionalClaims for Extra {}

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

impl Provider {
    pub fn new(registration: Registration, public_url: &Url) -> Result<Self> {
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE).build()?;
        Ok(Self {
            issuer: IssuerUrl::new(registration.issuer.clone()).context("--oidc-issuer is not a URL")?,
            callback: RedirectUrl::from_url(public_url.join(CALLBACK)?),
            registration: Arc::new(registration),
            http: Http(http),
        })
    }

    pub fn name(&self) -> &str {
        &self.registration.name
    }

    pub fn is_only_way(&self) -> bool {
        self.registration.is_only_way
    }

    /// Where to send the browser.
    pub async fn begin(&self) -> Result<(Url, Challenge)> {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = self
            .client()
            .await?
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(challenge)
            .url();
        Ok((url, Challenge { state, nonce, verifier }))
    }

    /// Whom the code that the browser came back with stands for.
    pub async fn identify(&self, code: String, challenge: Challenge) -> Result<Identity> {
        let client = self.client().await?;
        let exchange = client.exchange_code(AuthorizationCode::new(code))?.set_pkce_verifier(challenge.verifier);
        // An error's sources may quote the answer, which holds tokens.
        let tokens = exchange.request_async(&self.http).await.map_err(|cause| anyhow::anyhow!("{cause}"))?;
        let id_token = tokens.id_token().context("the answer has no ID token")?;
        let id_token: IdToken<Extra, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, _> =
            id_token.to_string().parse()?;
        let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let claims = id_token.claims(&verifier, &challenge.nonce)?;
        // Zitadel names its project as a second audience.
        let is_ours = claims.audiences().len() == 1 || claims.authorized_party() == Some(client.client_id());
        ensure!(is_ours, "the ID token has other audiences, and was not issued to this client");

        let is_domain_verified = claims.additional_claims().xms_edov.as_ref().map(|it| it == true || it == "true");
        let (mut email, mut verified, mut name) =
            (claims.email().cloned(), claims.email_verified().or(is_domain_verified), claims.name().cloned());
        // The standard lets a provider keep these out of the ID token, and Okta does.
        if email.is_none() || verified.is_none() {
            let info = async {
                let request = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))?;
                anyhow::Ok::<CoreUserInfoClaims>(request.request_async(&self.http).await?)
            };
            match info.await {
                Ok(info) if email.is_none() || email.as_ref() == info.email() => {
                    (email, verified, name) =
                        (info.email().cloned(), info.email_verified(), name.or(info.name().cloned()));
                }
                Ok(_) => {}
                Err(cause) => tracing::warn!(%cause, "the OpenID Connect provider gave no user info"),
            }
        }
        let (issuer, subject) = (claims.issuer().to_string(), claims.subject().to_string());
        let name = name.and_then(|name| name.get(None).map(|name| name.to_string()));
        Ok(Identity { issuer, subject, email: email.map(Into::into), email_verified: verified == Some(true), name })
    }

    /// Asked anew each time: sign-ins are rare, the keys are then never old, and Baton starts while the provider is down.
    async fn client(&self) -> Result<Client> {
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http).await?;
        let id = ClientId::new(self.registration.client_id.clone());
        let secret = self.registration.client_secret.as_ref().map(|secret| ClientSecret::new(secret.0.clone()));
        Ok(CoreClient::from_provider_metadata(metadata, id, secret).set_redirect_uri(self.callback.clone()))
    }
}

/// The library's own client is an older reqwest than Baton's.
#[derive(Clone)]
struct Http(reqwest::Client);

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = reqwest::Error;
    type Future = BoxFuture<'c, reqwest::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let answer = self.0.execute(request.try_into()?).await?;
            let mut response = HttpResponse::default();
            (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
            *response.body_mut() = answer.bytes().await?.into();
            Ok(response)
        })
    }
}
