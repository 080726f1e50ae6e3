//! Commands that describe the registry: `find_commands` and `help`.

use serde_json::Map;

use super::prelude::*;
use crate::framework::descriptor::Command;
use crate::framework::schema;
use crate::framework::table::CommandTable;
use crate::text::fold::fold;

/// Only this many of the best matches list their arguments, which would otherwise fill most of a reply.
const MAX_COMMANDS_WITH_ARGUMENTS: usize = 20;
const MAX_QUERY_TERMS: usize = 32;

#[derive(Deserialize, JsonSchema)]
pub struct FindCommands {
    query: Option<String>,
    category: Option<String>,
}

#[derive(Serialize)]
pub struct FindCommandsOutput {
    commands: Vec<CommandItem>,
    total: usize,
    categories: Vec<&'static str>,
}

impl Output for FindCommandsOutput {}

#[derive(Serialize)]
struct CommandItem {
    command: &'static str,
    category: &'static str,
    description: &'static str,
    dangerous: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Map<String, Value>>,
}

pub fn find_commands(arguments: FindCommands, view: VaultView, table: CommandTable) -> Result<FindCommandsOutput> {
    let mut categories: Vec<&str> = table.iter().map(|command| command.category).collect();
    categories.sort_unstable();
    categories.dedup();
    let category = arguments.category.map(|category| fold(category.trim())).filter(|category| !category.is_empty());
    if let Some(category) = &category
        && !categories.contains(&category.as_str())
    {
        let message = format!("There is no category \"{}\".", truncate_with_ellipsis(category, 60));
        return Err(ErrorCode::NotFound.with_message(message).with_candidates(categories).into());
    }
    let query = fold(&arguments.query.unwrap_or_default());
    let terms: Vec<&str> = split_tokens(&query).filter(|term| term.len() > 1).take(MAX_QUERY_TERMS).collect();
    let mut matches: Vec<(usize, &Command)> = table
        .list_permitted(view.grant())
        .filter(|command| category.as_ref().is_none_or(|category| command.category == category))
        .map(|command| (score_command(command, &query, &terms), command))
        .filter(|(score, _)| query.trim().is_empty() || *score > 0)
        .collect();
    matches.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let is_filtered = category.is_some() || !terms.is_empty();
    let commands: Vec<CommandItem> = matches
        .iter()
        .enumerate()
        .map(|(rank, (_, command))| CommandItem {
            command: command.name,
            category: command.category,
            description: command.description,
            dangerous: command.is_dangerous(view.grant()),
            arguments: (is_filtered && rank < MAX_COMMANDS_WITH_ARGUMENTS)
                .then(|| schema::summarize_fields(command.schema())),
        })
        .collect();
    Ok(FindCommandsOutput { total: commands.len(), commands, categories })
}

fn split_tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric())
}

fn score_command(command: &Command, query: &str, terms: &[&str]) -> usize {
    let description = fold(command.description);
    let score_term = |term: &&str| {
        let stem = term.strip_suffix('s').filter(|singular| singular.len() > 2).unwrap_or(term);
        let is_token_prefix = |text: &str| split_tokens(text).any(|token| token.starts_with(stem));
        3 * usize::from(command.name.contains(stem))
            + 2 * usize::from(is_token_prefix(command.category))
            + usize::from(stem.len() > 3 && is_token_prefix(&description))
    };
    let is_phrase_match = !query.is_empty() && (command.name.contains(query) || description.contains(query));
    terms.iter().map(score_term).sum::<usize>()
        + usize::from(is_phrase_match)
        + 100 * usize::from(command.name == query)
}

/// Formats one line for each permitted command, or the command `name` with its parameters.
pub fn format_help(view: VaultView, table: CommandTable, name: Option<&str>) -> Result<String> {
    let format_line = |command: &Command| format!("{}\t{}", command.name, command.description);
    let Some(name) = name else {
        return Ok(table.list_permitted(view.grant()).map(format_line).collect::<Vec<_>>().join("\n"));
    };
    let command = table.find_or_suggest(name)?;
    command.check_permitted(view.grant())?;
    let mut text = format_line(command);
    for (parameter, description) in schema::summarize_fields(command.schema()) {
        text += &format!("\n  {parameter}\t{}", description.as_str().unwrap_or_default());
    }
    Ok(text)
}
