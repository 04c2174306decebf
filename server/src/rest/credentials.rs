//! Invitations and API tokens.

use axum::http::StatusCode;
use baton_domain::members::{CreateToken, Invitation, Invite, Issued, RevokeInvitation, RevokeToken, Token};
use baton_domain::page::{Page, Paging};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_invitations, invite))
        .routes(routes!(revoke_invitation))
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
}

/// List open invitations
#[utoipa::path(get, path = "/invitations", tag = "Credentials",
    params(Paging), responses((status = OK, body = Page<Invitation>)))]
async fn list_invitations(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Invitation>> {
    Ok(Json(paging.slice(caller.baton.invitations(&caller.actor).await?, |invitation| invitation.id)?))
}

/// Invite a person
///
/// They join at `/invite?token={token}` on this server.
#[utoipa::path(post, path = "/invitations", tag = "Credentials",
    request_body = Invite, responses((status = CREATED, body = Issued<Invitation>)))]
async fn invite(caller: Caller, Json(invite): Json<Invite>) -> Created<Issued<Invitation>> {
    caller.create(invite).await
}

/// Revoke an invitation
#[utoipa::path(delete, path = "/invitations/{id}", tag = "Credentials", responses((status = NO_CONTENT)))]
async fn revoke_invitation(caller: Caller, Path((_, id)): PathTo<String>) -> Result<StatusCode, Problem> {
    caller.remove(RevokeInvitation { invitation: id.parse()? }).await
}

/// List the tokens that the caller may revoke
#[utoipa::path(get, path = "/tokens", tag = "Credentials",
    params(Paging), responses((status = OK, body = Page<Token>)))]
async fn list_tokens(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Token>> {
    Ok(Json(paging.slice(caller.baton.tokens(&caller.actor).await?, |token| token.id)?))
}

/// Make a token
#[utoipa::path(post, path = "/tokens", tag = "Credentials",
    request_body = CreateToken, responses((status = CREATED, body = Issued<Token>)))]
async fn create_token(caller: Caller, Json(new): Json<CreateToken>) -> Created<Issued<Token>> {
    caller.create(new).await
}

/// Revoke a token, and end its open streams
#[utoipa::path(delete, path = "/tokens/{id}", tag = "Credentials", responses((status = NO_CONTENT)))]
async fn revoke_token(caller: Caller, Path((_, id)): PathTo<String>) -> Result<StatusCode, Problem> {
    caller.remove(RevokeToken { token: id.parse()? }).await
}
