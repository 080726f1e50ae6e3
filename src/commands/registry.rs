//! The command table. Tool lists, help and the reference page are generated from it.

use std::sync::LazyLock;

use super::memory::{context, graph, projects};
use super::obsidian_cli::{argv, subprocess, table};
use super::study::{cards, planner, summaries};
use super::write::{batch, canvas, create, history, moving, properties, refactor, text};
use super::{daily, discovery, indirect, links, listing, metadata, read, search, tasks, workflows};
use crate::access::Tier;
use crate::change::Deferral;
use crate::framework::command::ReadCommand;
use crate::framework::descriptor::{
    Command, Handler, define_action, define_read, define_table_read, define_table_write, define_write,
    resolve_blocking_names,
};
use crate::framework::schema;
use crate::framework::table::CommandTable;
use crate::text::fuzzy::find_closest_names;
use crate::text::truncate_with_ellipsis;

static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| {
    let mut commands = define_native_commands();
    commands.extend(table::define_official_commands());
    resolve_blocking_names(&mut commands);
    commands
});

pub fn get_command_table() -> CommandTable {
    CommandTable(&COMMANDS)
}

/// Returns a message for the owner about the first name in `entries` that matches no command.
pub fn validate_blocklist(entries: &[String]) -> Option<String> {
    let name = crate::access::parse_blocked_names(entries)
        .find(|name| get_command_table().find(&name.to_ascii_lowercase()).is_none())?;
    let suggestions = find_closest_names(name, COMMANDS.iter().map(|command| command.name));
    let hint = suggestions.first().map_or(String::new(), |suggestion| format!(" Is {suggestion} meant?"));
    Some(format!(
        "The blocked command \"{}\" does not exist, so nothing is blocked by it.{hint}",
        truncate_with_ellipsis(name, 80)
    ))
}

#[rustfmt::skip]
fn define_native_commands() -> Vec<Command> { vec![
    define_read::<listing::VaultOverview>("vault", "vault_overview",
        "Today's date, top folders and tags, recent notes, and your access.").in_standard_set(),
    define_read::<search::SearchNotes>("search", "search_notes",
        "Ranked search; start here. Takes a question or key words, and Obsidian's filters: \"phrase\" OR -not /regex/ \
         tag: path: file: line: section: task-todo: [property:value] [rating:>3].").in_standard_set(),
    define_read::<context::GetContext>("memory", "get_context",
        "Ask a question; get the passages that answer it, quoted with sources and dates. Saves searching and reading.").in_standard_set(),
    define_read::<read::ReadNote>("files", "read_note",
        "Read a note or a section of it, a canvas, a PDF or an image. `path` may be a unique name or alias.").in_standard_set(),
    define_read::<listing::ListNotes>("files", "list_notes",
        "List notes at any depth. To find one, use search_notes.").in_standard_set(),
    define_read::<read::GetActiveNote>("workspace", "get_active_note",
        "The note open in Obsidian, with its selection and the other tabs.").in_standard_set(),
    define_read::<links::GetLinks>("links", "get_links",
        "A note's outgoing links and backlinks.").in_standard_set(),
    define_read::<tasks::ListTasks>("tasks", "list_tasks",
        "List checkbox tasks.").in_standard_set(),

    define_write::<create::CreateNote>("files", "create_note",
        "Create a note, perhaps from a template.").in_standard_set().with_tier_range(Tier::Standard, Tier::NeedsConfirmation),
    define_write::<text::AppendNote>("files", "append_note",
        "Add lines to a note or under one of its headings.").in_standard_set(),
    define_write::<text::EditNote>("files", "edit_note",
        "Replace the one match of old_text, or else the body of a section.").in_standard_set(),
    define_write::<properties::SetProperty>("properties", "set_property",
        "Set a frontmatter property, or add to or remove from a list.").in_standard_set(),
    define_write::<text::UpdateTask>("tasks", "update_task",
        "Tick or reopen a task from list_tasks.").in_standard_set().with_deferral(Deferral::TaskStatuses),
    define_write::<create::AppendDaily>("daily", "append_daily",
        "Add lines to the daily note, creating it if need be.").in_standard_set(),
    define_write::<moving::MoveNote>("files", "move_note",
        "Move or rename a note, attachment or folder. Links follow. Without confirm, a preview.").in_standard_set().with_deferral(Deferral::LinkRewrites),
    define_write::<moving::DeleteNote>("files", "delete_note",
        "Move a note to the trash. Without confirm, a preview.").in_standard_set(),
    define_table_write(batch::apply_changes, Tier::NeedsConfirmation, "general", "apply_changes",
        "Several writes as one change: all or none.").in_standard_set().exclude_from_batches().with_tier_range(Tier::Standard, Tier::Dangerous),
    define_write::<history::Undo>("general", "undo",
        "Undo your latest change, or the one named.").in_standard_set().exclude_from_batches(),
    define_write::<cards::CreateFlashcard>("study", "create_flashcard",
        "Add a flashcard to the deck of a note's course. For many, run create_flashcards.").in_standard_set(),
    define_write::<planner::GenerateStudyPlan>("study", "generate_study_plan",
        "Plan study days up to each exam, from Lerntracker or from notes with an `exam` date and tasks.").in_standard_set(),

    define_write::<cards::CreateFlashcards>("study", "create_flashcards", "Add many flashcards from one note, as one change."),
    define_read::<cards::ListFlashcards>("study", "list_flashcards", "A course's flashcards."),
    define_read::<cards::ListUncovered>("study", "list_uncovered", "A course's notes and sections that have no flashcards yet."),
    define_read::<summaries::GenerateSummary>("study", "generate_summary", "A note's outline, figures and text, for you to summarise."),
    define_write::<summaries::SaveSummary>("study", "save_summary", "Save your summary of a note in its course. It never overwrites."),
    define_read::<planner::StudyToday>("study", "study_today", "What to study today, and whether the student is behind the plan."),
    define_write::<create::Capture>("files", "capture", "Add a line with the date and time to the inbox note."),
    define_write::<moving::RenameNote>("files", "rename_note", "Rename a note, attachment or folder where it is. Links follow.").with_deferral(Deferral::LinkRewrites),
    define_write::<properties::RemoveProperty>("properties", "remove_property", "Remove a property from a note."),
    define_write::<refactor::RenameHeading>("outline", "rename_heading", "Rename a heading, and every link to it."),
    define_write::<refactor::RenameTag>("tags", "rename_tag", "Rename a tag and those nested in it, in text and properties."),
    define_write::<refactor::ExtractSection>("files", "extract_section", "Move a section to another note. Links to its headings and blocks follow."),
    define_write::<refactor::MergeNotes>("files", "merge_notes", "Add a note's text and properties to another, and trash it. Links follow."),
    define_write::<refactor::RetargetLinks>("links", "retarget_links", "Point every link to one target at another, such as to mend it."),
    define_read::<history::GetProposal>("general", "get_proposal", "What became of a proposal of yours, or of all recent ones."),
    define_read::<history::ListChanges>("general", "list_changes", "Your recent changes, newest first, for undo."),
    define_read::<metadata::GetOutline>("outline", "get_outline", "A note's headings and block ids, with lines and sizes."),
    define_read::<metadata::GetProperties>("properties", "get_properties", "A note's properties (frontmatter)."),
    define_read::<metadata::ListProperties>("properties", "list_properties", "Property names with counts, or the values of one property."),
    define_read::<metadata::ListAliases>("properties", "list_aliases", "Aliases and their notes."),
    define_read::<metadata::ListTags>("tags", "list_tags", "Tags with counts, in the vault, a folder or a note."),
    define_read::<metadata::CountWords>("wordcount", "count_words", "Words and characters of a note or a folder, without properties."),
    define_read::<listing::ListFiles>("files", "list_files", "Files of every kind, attachments too."),
    define_read::<listing::ListFolders>("files", "list_folders", "Folders at any depth, with their counts of notes."),
    define_read::<links::ListUnresolvedLinks>("links", "list_unresolved_links", "Broken links: targets that do not exist, and who links to them."),
    define_read::<links::ListOrphans>("links", "list_orphans", "Notes that nothing links to."),
    define_read::<links::ListDeadEnds>("links", "list_dead_ends", "Notes that link to nothing."),
    define_read::<projects::GetProjectBrief>("memory", "get_project_brief", "Where a project stands: structure, plan, latest decisions, open tasks, recent changes."),
    define_read::<projects::ListProjects>("memory", "list_projects", "The folders that are projects."),
    define_read::<graph::FindRelated>("memory", "find_related", "Notes on the same subject as a note."),
    define_read::<graph::FindUnlinkedMentions>("links", "find_unlinked_mentions", "Places that name a note without linking to it."),
    define_read::<graph::FindLinkPaths>("links", "find_link_paths", "The shortest chains of links between two notes."),
    define_write::<canvas::CreateCanvas>("canvas", "create_canvas", "Create a canvas of cards and edges. Cards are placed without overlap."),
    define_write::<canvas::EditCanvas>("canvas", "edit_canvas", "Add, change and remove a canvas's cards and edges."),
    define_read::<super::bases::QueryBase>("bases", "query_base", "Query the vault as a database: the rows of a view of a .base file, or of YAML that you give."),
    define_read::<workflows::GetDigest>("workflows", "get_digest", "A digest of a period: notes dated or changed in it, and tasks done and open."),
    define_read::<workflows::CheckVault>("workflows", "check_vault", "Vault health: broken links with likely targets, orphans, duplicate names, unreadable files, bad frontmatter."),
    define_read::<workflows::ExportNotes>("workflows", "export_notes", "A folder, or the notes that match a query, as one paged document."),
    define_read::<listing::GetStructure>("vault", "get_structure", "The tree of folders that hold notes, with counts."),
    define_read::<listing::CompletePath>("files", "complete_path", "Paths and names that start with a text."),
    define_read::<daily::ReadDaily>("daily", "read_daily", "Read the daily note of today or of a date."),
    define_read::<daily::ListTemplates>("templates", "list_templates", "The templates in the vault's templates folder."),
    define_read::<daily::ReadTemplate>("templates", "read_template", "Read a template, with its variables filled in if asked."),

    define_table_read(discovery::find_commands, "general", "find_commands",
        "Find more commands, such as for bases, canvases, projects, tags, broken links and study.").in_standard_set(),
    Command::new("general", "run_command", "Run a command from find_commands.",
        schema::generate_schema::<indirect::RunCommand>, Handler::Indirect(indirect::parse_run_command)).in_standard_set().mark_as_dispatcher(),
    Command::new("general", "obsidian_cli", "Run a command line of Obsidian's, given as raw arguments.",
        || schema::with_flags(schema::generate_schema::<argv::ObsidianCli>(), &["confirm"]), Handler::Indirect(indirect::parse_obsidian_cli)),
    define_action(|command: subprocess::RunObsidianCommand, view, _| command.run(view), Tier::NeedsConfirmation, "commands", "run_obsidian_command",
        "Run an action of the command palette.").runs_palette(),
    define_action(argv::run_unknown_command, Tier::Dangerous, "general", "run_unknown_command",
        "Pass a command that Vaultwright does not know, such as a plugin's, to Obsidian's command line."),
] }
