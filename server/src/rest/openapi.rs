//! Adds the parts of the OpenAPI document that all operations share.

use skillshelf_api_types::{self as api, Problem};
use utoipa::{
    PartialSchema,
    openapi::{
        Content, Info, OpenApi, Ref, Required, ResponseBuilder, Server,
        path::{Operation, ParameterBuilder, ParameterIn, PathItem},
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};
use utoipa_axum::router::OpenApiRouter;

use crate::AppState;

/// Sets `tag` on every operation in `routes`.
pub fn add_tag(tag: &str, mut routes: OpenApiRouter<AppState>) -> OpenApiRouter<AppState> {
    for operation in routes.get_openapi_mut().paths.paths.values_mut().flat_map(iter_operations_mut)
    {
        operation.tags = Some(vec![tag.to_owned()]);
    }
    routes
}

/// Adds the metadata, the security scheme, path parameters and the error response to `document`.
pub fn complete_document(mut document: OpenApi) -> OpenApi {
    document.info = Info::new("Skillshelf", env!("CARGO_PKG_VERSION"));
    document.servers = Some(vec![Server::new(api::rest::BASE_PATH)]);
    document.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
    let components = document.components.get_or_insert_default();
    components
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components.schemas.insert("Problem".to_owned(), Problem::schema());

    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let error_response = ResponseBuilder::new()
        .description("An error")
        .content("application/problem+json", problem)
        .build();
    for (path, mut item) in std::mem::take(&mut document.paths.paths) {
        // OpenAPI has no syntax for a wildcard path parameter.
        let path = path.replace("{*", "{");
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameters = names.map(|name| {
            let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path);
            parameter.required(Required::True).schema(Some(String::schema())).build().into()
        });
        item.parameters = Some(parameters.collect());
        for operation in iter_operations_mut(&mut item) {
            operation
                .responses
                .responses
                .insert("default".to_owned(), error_response.clone().into());
        }
        document.paths.paths.insert(path, item);
    }
    document
}

fn iter_operations_mut(item: &mut PathItem) -> impl Iterator<Item = &mut Operation> {
    [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete]
        .into_iter()
        .flatten()
}
