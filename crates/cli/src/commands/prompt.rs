//! The `prompt` command, which prints the catalog as text for a system prompt.

use anyhow::Result;
use clap::Args;
use skillshelf_format::sanitize_line;
use skillshelf_mcp::{LoadArguments, PageSize};
use skillshelf_sync::catalog::{Catalog, CatalogEntry, DEFAULT_TIMEOUT};

use crate::{
    arguments::ConnectionArgs,
    output::{print_status, print_text},
};

const INTRODUCTION: &str = "These skills are playbooks for recurring work. When one fits the task, read it as it says, and follow it.";

#[derive(Args)]
pub struct Prompt {
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Prompt {
    pub async fn run(self) -> Result<()> {
        let catalog = Catalog::open(self.connection.to_options(), DEFAULT_TIMEOUT)?;
        let mut text = format!("{INTRODUCTION}\n<available_skills>\n");
        for entry in catalog.list_entries().await {
            if !catalog.loaded_skills.contains_key(&entry.name) {
                text += &format_skill_element(&entry);
            }
        }
        text += "</available_skills>\n";
        for name in catalog.loaded_skills.keys() {
            match catalog
                .load_skill(LoadArguments::for_skill(name), Some(PageSize::MAX_BYTES))
                .await
            {
                Ok(page) => {
                    text += &format!(
                        "\nThe skill {name} is loaded in this project. Follow it.\n{page}\n"
                    );
                }
                Err(message) => print_status(format!("warning: {message}")),
            }
        }
        for warning in catalog.list_warnings() {
            print_status(format!("warning: {warning}"));
        }
        print_text(&text)
    }
}

fn format_skill_element(entry: &CatalogEntry) -> String {
    let source = match &entry.skill_md_path {
        Some(path) => format!("<location>{}</location>", escape_xml(&path.to_string_lossy())),
        None => format!("<command>skillshelf show {}</command>", entry.to_spec()),
    };
    format!(
        "<skill><name>{}</name><description>{}</description>{source}</skill>\n",
        entry.name,
        escape_xml(&entry.description)
    )
}

fn escape_xml(text: &str) -> String {
    sanitize_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
