//! Generates the reference pages from the clap definitions. `UPDATE_DOCS=1` rewrites the pages.

#![allow(clippy::unwrap_used)]

use std::fmt::Write;

use clap::{Arg, Command, CommandFactory};
use skillshelf_testkit::assert_generated_page;

use crate::cli::Cli;

#[test]
fn settings_page_is_up_to_date() {
    let command = Cli::command();
    let settings = command.find_subcommand("serve").unwrap().get_arguments();
    let mut page = "\n| Setting | Meaning |\n|---|---|\n".to_owned();
    for setting in settings {
        let name = setting.get_env().unwrap().to_str().unwrap().trim_start_matches("SKILLSHELF_");
        writeln!(page, "| `{name}` | {} |", format_help(setting)).unwrap();
    }
    assert_generated_page("settings.md", &page);
}

#[test]
fn commands_page_is_up_to_date() {
    let mut page = String::new();
    for command in Cli::command().get_subcommands() {
        write_command_section(command, "skillshelf", &mut page);
    }
    assert_generated_page("commands.md", &page);
}

/// Appends the sections of `command` and its subcommands to `page`.
fn write_command_section(command: &Command, parent_name: &str, page: &mut String) {
    let name = format!("{parent_name} {}", command.get_name());
    let heading_marker = "#".repeat(name.split(' ').count());
    writeln!(page, "\n{heading_marker} {name}\n\n{}.", command.get_about().unwrap()).unwrap();
    // Arguments with a help heading are shared by many commands, and are documented once. The
    // arguments of `serve` are on the settings page.
    let is_listed =
        |argument: &&Arg| argument.get_help_heading().is_none() && name != "skillshelf serve";
    for (index, argument) in command.get_arguments().filter(is_listed).enumerate() {
        if index == 0 {
            page.push_str("\n| Argument | Meaning |\n|---|---|\n");
        }
        writeln!(page, "| `{}` | {} |", format_usage(argument), format_help(argument)).unwrap();
    }
    for subcommand in command.get_subcommands() {
        write_command_section(subcommand, &name, page);
    }
}

/// Returns the flag and the value name of `argument`, such as `--skill FOLDER`.
fn format_usage(argument: &Arg) -> String {
    let value = argument.get_value_names().map(|names| names[0].to_string()).unwrap_or_default();
    match argument.get_long() {
        Some(long) if argument.get_action().takes_values() => format!("--{long} {value}"),
        Some(long) => format!("--{long}"),
        None => value,
    }
}

/// Returns the help text of `argument`, with its possible values and its default.
fn format_help(argument: &Arg) -> String {
    let mut text = argument.get_help().expect("every argument has help").to_string();
    if argument.get_action().takes_values() {
        let possible_values: Vec<_> = argument
            .get_possible_values()
            .iter()
            .map(|value| format!("`{}`", value.get_name()))
            .collect();
        if !possible_values.is_empty() {
            text += &format!(": {}", possible_values.join(", "));
        }
        if let Some(default) = argument.get_default_values().first() {
            text += &format!(" [default: `{}`]", default.display());
        }
    }
    text
}
