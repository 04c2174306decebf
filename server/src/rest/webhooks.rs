//! Webhooks and their deliveries.

use axum::http::StatusCode;
use baton_domain::ids::{DeliveryId, WebhookId};
use baton_domain::page::{Page, Paging};
use baton_domain::webhooks::{
    CreateWebhook, DeleteWebhook, EditWebhook, KeyedWebhook, PingWebhook, ResendDelivery, RotateWebhookSecret, Webhook,
    WebhookDelivery, WebhookPatch,
};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_webhooks, create_webhook))
        .routes(routes!(get_webhook, edit_webhook, delete_webhook))
        .routes(routes!(rotate_webhook_secret))
        .routes(routes!(ping_webhook))
        .routes(routes!(list_deliveries))
        .routes(routes!(resend_delivery))
}

/// List webhooks
#[utoipa::path(get, path = "/webhooks", tag = "Webhooks", params(Paging), responses((status = OK, body = Page<Webhook>)))]
async fn list_webhooks(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Webhook>> {
    Ok(Json(paging.slice(caller.baton.webhooks(&caller.actor).await?, |webhook| webhook.id)?))
}

/// Create a webhook
#[utoipa::path(post, path = "/webhooks", tag = "Webhooks",
    request_body = CreateWebhook, responses((status = CREATED, body = KeyedWebhook)))]
async fn create_webhook(caller: Caller, Json(new): Json<CreateWebhook>) -> Created<KeyedWebhook> {
    caller.create(new).await
}

/// Get a webhook
#[utoipa::path(get, path = "/webhooks/{id}", tag = "Webhooks", responses((status = OK, body = Webhook)))]
async fn get_webhook(caller: Caller, Path((_, webhook)): PathTo<WebhookId>) -> Answer<Webhook> {
    Ok(Json(caller.baton.webhook(&caller.actor, webhook).await?))
}

/// Change a webhook, or turn it on or off
#[utoipa::path(patch, path = "/webhooks/{id}", tag = "Webhooks",
    request_body = WebhookPatch, responses((status = OK, body = Webhook)))]
async fn edit_webhook(
    caller: Caller,
    Path((_, webhook)): PathTo<WebhookId>,
    Json(patch): Json<WebhookPatch>,
) -> Answer<Webhook> {
    caller.execute(EditWebhook { webhook, patch }).await
}

/// Delete a webhook, with its deliveries
#[utoipa::path(delete, path = "/webhooks/{id}", tag = "Webhooks", responses((status = NO_CONTENT)))]
async fn delete_webhook(caller: Caller, Path((_, webhook)): PathTo<WebhookId>) -> Result<StatusCode, Problem> {
    caller.remove(DeleteWebhook { webhook }).await
}

/// Replace a webhook's secret
#[utoipa::path(post, path = "/webhooks/{id}/secret", tag = "Webhooks", responses((status = OK, body = KeyedWebhook)))]
async fn rotate_webhook_secret(
    caller: Caller,
    Path((_, webhook)): PathTo<WebhookId>,
    _: NoBody,
) -> Answer<KeyedWebhook> {
    caller.execute(RotateWebhookSecret { webhook }).await
}

/// Send a webhook a test event
#[utoipa::path(post, path = "/webhooks/{id}/ping", tag = "Webhooks", responses((status = OK, body = WebhookDelivery)))]
async fn ping_webhook(caller: Caller, Path((_, webhook)): PathTo<WebhookId>, _: NoBody) -> Answer<WebhookDelivery> {
    caller.execute(PingWebhook { webhook }).await
}

/// List a webhook's deliveries, newest first
#[utoipa::path(get, path = "/webhooks/{id}/deliveries", tag = "Webhooks",
    params(Paging), responses((status = OK, body = Page<WebhookDelivery>)))]
async fn list_deliveries(
    caller: Caller,
    Path((_, webhook)): PathTo<WebhookId>,
    Query(paging): Query<Paging>,
) -> Answer<Page<WebhookDelivery>> {
    Ok(Json(caller.baton.deliveries(&caller.actor, webhook, &paging).await?))
}

/// Send a delivery again
#[utoipa::path(post, path = "/deliveries/{id}/resend", tag = "Webhooks", responses((status = OK, body = WebhookDelivery)))]
async fn resend_delivery(
    caller: Caller,
    Path((_, delivery)): PathTo<DeliveryId>,
    _: NoBody,
) -> Answer<WebhookDelivery> {
    caller.execute(ResendDelivery { delivery }).await
}
