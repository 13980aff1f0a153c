//! Routes for the skills in `examples/`, which the web app suggests for an empty workspace.

use axum::{Json, extract::State, response::Response};
use bytes::Bytes;
use include_dir::{Dir, DirEntry, File, include_dir};
use skillshelf_api_types::{Example, Examples, SkillDetail};
use skillshelf_core::{
    AccountAccess, Error, FileContent, NewFile, SkillAccess,
    permission::{ReadAccount, Save},
};
use skillshelf_format::{Limits, NamePolicy, SKILL_MD, SkillMd};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{AppState, body::EmptyBody, problem::Result};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../examples");

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new().routes(routes!(list_examples)).routes(routes!(add_example))
}

/// List the example skills
#[utoipa::path(get, path = "/examples", responses((status = 200, body = Examples)))]
async fn list_examples(_: AccountAccess<ReadAccount>) -> Result<Json<Examples>> {
    let mut examples = Vec::new();
    for file in
        EXAMPLES.dirs().filter_map(|directory| directory.get_file(directory.path().join(SKILL_MD)))
    {
        let SkillMd { name, description, .. } =
            SkillMd::validate(file.contents(), &NamePolicy::Fallback(None), &Limits::STANDARD)?;
        examples.push(Example { name, description });
    }
    Ok(Json(Examples { examples }))
}

/// Add an example skill to a workspace
#[utoipa::path(post, path = "/workspaces/{workspace}/examples/{name}", responses((status = 201, body = SkillDetail)))]
async fn add_example(
    State(state): State<AppState>,
    access: SkillAccess<Save>,
    _: EmptyBody,
) -> Result<Response> {
    let name = access.name();
    let directory = EXAMPLES
        .get_dir(name.as_str())
        .ok_or_else(|| Error::not_found(format!("There is no example named {name}.")))?;
    let mut files = Vec::new();
    for file in list_files_recursively(directory) {
        let path = file
            .path()
            .iter()
            .skip(1)
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/");
        let bytes = Bytes::from_static(file.contents());
        let executable = bytes.starts_with(b"#!");
        files.push(NewFile { path: path.parse()?, content: FileContent::Bytes(bytes), executable });
    }
    Ok(super::skills::create_write_response(
        &state,
        &access,
        state.services.editing.save_skill(&access, files, None, false).await?,
    ))
}

fn list_files_recursively(directory: &'static Dir) -> Vec<&'static File<'static>> {
    let files = directory.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(directory) => list_files_recursively(directory),
        DirEntry::File(file) => vec![file],
    });
    files.collect()
}
