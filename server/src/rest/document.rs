//! The parts of the OpenAPI document that every route has in common.

use axum::http::Method;
use baton_domain::audit::Order;
use baton_domain::pipelines::RunStatus;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Paths, Ref, RefOr, Required, ResponseBuilder};
use utoipa::{OpenApi as _, PartialSchema};

use super::caller::IDEMPOTENCY_KEY;
use crate::bearer::ASSIGNMENT;
use crate::problem::{self, AwaitingApproval, Problem};

#[derive(utoipa::OpenApi)]
#[openapi(info(title = "Baton"), security(("token" = [])), components(schemas(Problem, AwaitingApproval, Order, RunStatus)))]
struct Base;

pub fn base() -> OpenApi {
    let mut document = Base::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    document
}

/// Gives each operation its path parameters, the responses that any may have and, for a POST, the idempotency key.
pub fn complete(document: &mut OpenApi) {
    let refused = ResponseBuilder::new()
        .description("Refused. `code` says why.")
        .content(problem::CONTENT_TYPE, Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    let awaiting = ResponseBuilder::new()
        .description("Nothing has changed yet: the caller is an agent, and this change needs a person's approval.")
        .content("application/json", Content::new(Some(Ref::from_schema_name("AwaitingApproval"))))
        .build();

    for (method, path, operation) in operations(&mut document.paths) {
        let parameters = operation.parameters.get_or_insert_default();
        for name in path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')) {
            parameters.push(text(name, ParameterIn::Path, meaning(name)).required(Required::True).build().into());
        }
        if method == Method::POST {
            let meaning = "A repeat gets the first reply, less any secret. The same key with another body is refused.";
            parameters.push(text(IDEMPOTENCY_KEY, ParameterIn::Header, meaning).build().into());
        }
        if method != Method::GET {
            let meaning = "The caller's own assignment that this change is part of.";
            parameters.push(text(ASSIGNMENT, ParameterIn::Header, meaning).build().into());
        }
        // OpenAPI requires a description of every response.
        for response in operation.responses.responses.values_mut() {
            if let RefOr::T(response) = response {
                response.description = "Done.".to_owned();
            }
        }
        if method != Method::GET {
            operation.responses.responses.insert("202".to_owned(), awaiting.clone().into());
        }
        operation.responses.responses.insert("default".to_owned(), refused.clone().into());
    }
}

pub fn operations(paths: &mut Paths) -> impl Iterator<Item = (Method, &str, &mut Operation)> {
    paths.paths.iter_mut().flat_map(|(path, item)| {
        [
            (Method::GET, &mut item.get),
            (Method::POST, &mut item.post),
            (Method::PUT, &mut item.put),
            (Method::PATCH, &mut item.patch),
            (Method::DELETE, &mut item.delete),
        ]
        .into_iter()
        .filter_map(|(method, operation)| Some((method, path.as_str(), operation.as_mut()?)))
    })
}

fn text(name: &str, place: ParameterIn, meaning: &str) -> ParameterBuilder {
    ParameterBuilder::new().name(name).parameter_in(place).description(Some(meaning)).schema(Some(String::schema()))
}

fn meaning(path_parameter: &str) -> &'static str {
    match path_parameter {
        "slug" => "The workspace's slug.",
        "key" | "target" => "A ticket's key or id.",
        "type" => "A type of link, or a kind of relation.",
        "project" => "A project's id or name.",
        "team" => "A team's id or name.",
        "agent" => "An agent's id or name, or `me`.",
        "channel" => "A channel's id or name, or a ticket's key or id.",
        "principal" => "A principal's id, an agent's name, a person's e-mail address, or `me`.",
        "seq" => "An event's `seq`.",
        "task_id" => "A handoff's `task_id`.",
        _ => "Its id.",
    }
}
