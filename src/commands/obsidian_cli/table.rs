//! Declares the 115 official commands.

use super::arguments::{Args, build_schema};
use super::output::build_terminal_output;
use super::subprocess::run_official_command;
use super::{app, bases, reads, writes};
use crate::change::Deferral;
use crate::commands::discovery;
use crate::commands::prelude::{Output, Result, Tier, VaultView, VaultWriter};
use crate::framework::descriptor::{Command, ExecutionTarget, Handler, HttpMethod};
use crate::framework::reply::Reply;
use crate::framework::schema;

type TextHandler = fn(VaultView, Args) -> Result<String>;
type ErasedWriteHandler = Box<dyn Fn(&mut VaultWriter, Args) -> Result<Reply> + Send + Sync>;

/// Specifies where an official command runs.
enum Route {
    Read(TextHandler),
    Write(ErasedWriteHandler),
    /// The command falls back to the binary if the server runs outside the app.
    App(TextHandler),
    Binary,
}

/// Returns the route of the write `handler`, with its output type erased.
fn route_write<O: Output + 'static>(handler: fn(&mut VaultWriter, Args) -> Result<O>) -> Route {
    Route::Write(Box::new(move |writer, args| handler(writer, args).map(Reply::from_write_output)))
}

fn erase_text_handler(
    name: &'static str,
    handler: impl Fn(VaultView, Args) -> Result<String> + Send + Sync + 'static,
) -> Handler {
    Handler::Read(Box::new(move |view, values, table| {
        let text = handler(view, Args { values, table })?;
        Ok(Reply::from_output(build_terminal_output(name, text)))
    }))
}

fn define_command(
    category: &'static str,
    name: &'static str,
    method: HttpMethod,
    tier: Tier,
    route: Route,
    parameter_spec: &'static str,
    description: &'static str,
) -> Command {
    let (execution_target, handler) = match route {
        Route::Read(handler) => (ExecutionTarget::InProcess, erase_text_handler(name, handler)),
        Route::App(app_handler) => {
            let handler = erase_text_handler(name, move |view, args| {
                if view.options().in_app { app_handler(view, args) } else { run_official_command(view, name, args) }
            });
            (ExecutionTarget::InApp, handler)
        }
        Route::Binary => {
            let handler = erase_text_handler(name, move |view, args| run_official_command(view, name, args));
            (ExecutionTarget::InBinary, handler)
        }
        Route::Write(write_handler) => {
            let handler = Handler::Write(Box::new(move |writer, values, table| {
                writer.require_tier(tier)?;
                write_handler(writer, Args { values, table })
            }));
            (ExecutionTarget::InProcess, handler)
        }
    };
    let mut flags = Vec::new();
    if matches!(handler, Handler::Write(_)) {
        flags.push("dry_run");
    }
    if tier > Tier::Standard || parameter_spec.contains("+overwrite") {
        flags.push("confirm");
    }
    let build_full_schema = move || schema::with_flags(build_schema(parameter_spec), &flags);
    let command = Command::new(category, name, description, build_full_schema, handler);
    Command { method, tier, execution_target, is_official: true, ..command }
}

#[rustfmt::skip]
pub fn define_official_commands() -> Vec<Command> {
    use HttpMethod::*;
    use Route::{App, Binary, Read};
    use Tier::*;
    vec![
        define_command("general", "help", Get, Standard, Read(|view, args| discovery::format_help(view, args.table, args.get_text("command"))), "command",
            "List the commands, or show one's parameters."),
        define_command("general", "version", Get, Standard, App(app::get_version), "",
            "Obsidian's version."),
        define_command("general", "reload", Post, NeedsConfirmation, Binary, "",
            "Reload the app's window."),
        define_command("general", "restart", Post, Dangerous, Binary, "",
            "Restart the app."),
        define_command("bases", "bases", Get, Standard, Read(bases::list_bases), "",
            "List the .base files."),
        define_command("bases", "base:views", Get, Standard, Read(bases::list_views), "file path",
            "List a base's views."),
        define_command("bases", "base:create", Post, Standard, route_write(bases::create_note), "file path view name content +open +newtab",
            "Create a note that a base's view shows.").form_of("create_note"),
        define_command("bases", "base:query", Get, Standard, Read(bases::query_base), "file path view format=json|csv|tsv|md|paths",
            "The rows of a base's view.").alias_of(&["query_base"]),
        define_command("bookmarks", "bookmarks", Get, Standard, Read(reads::list_bookmarks), "format=json|tsv|csv +total +verbose",
            "List bookmarks."),
        define_command("bookmarks", "bookmark", Post, NeedsConfirmation, Binary, "file subpath folder search url title",
            "Add a bookmark."),
        define_command("commands", "commands", Get, Standard, Binary, "filter",
            "List the ids of palette commands."),
        define_command("commands", "command", Post, NeedsConfirmation, Binary, "id*",
            "Run a palette command.").runs_palette().alias_of(&["run_obsidian_command"]),
        define_command("hotkeys", "hotkeys", Get, Standard, Binary, "format=json|tsv|csv +total +verbose",
            "List hotkeys."),
        define_command("hotkeys", "hotkey", Get, Standard, Binary, "id* +verbose",
            "A command's hotkey."),
        define_command("daily", "daily", Post, Standard, route_write(writes::open_daily_note_in_app), "paneType=tab|split|window",
            "Open today's daily note, creating it if need be.").form_of("append_daily"),
        define_command("daily", "daily:path", Get, Standard, Read(reads::print_daily_note_path), "",
            "The path of today's daily note."),
        define_command("daily", "daily:read", Get, Standard, Read(reads::read_daily_note), "",
            "Read today's daily note.").alias_of(&["read_daily"]),
        define_command("daily", "daily:append", Post, Standard, route_write(writes::append_to_daily_note), "content* heading paneType=tab|split|window +inline +open",
            "Append to today's daily note.").alias_of(&["append_daily"]),
        define_command("daily", "daily:prepend", Post, Standard, route_write(writes::prepend_to_daily_note), "content* heading paneType=tab|split|window +inline +open",
            "Prepend to today's daily note, after its properties.").form_of("append_daily"),
        define_command("history", "diff", Get, Standard, Binary, "file path from to filter=local|sync",
            "List or compare a file's versions."),
        define_command("history", "history", Get, Standard, Binary, "file path",
            "A file's local versions."),
        define_command("history", "history:list", Get, Standard, Binary, "",
            "Files with local history."),
        define_command("history", "history:read", Get, Standard, Binary, "file path version",
            "Read a local version."),
        define_command("history", "history:restore", Post, NeedsConfirmation, Binary, "file path version*",
            "Restore a local version."),
        define_command("history", "history:open", Post, NeedsConfirmation, Binary, "file path",
            "Open file recovery."),
        define_command("files", "file", Get, Standard, Read(reads::describe_file), "file path",
            "A file's name, size and times."),
        define_command("files", "files", Get, Standard, Read(reads::list_files), "folder ext +total",
            "List files.").alias_of(&["list_files"]),
        define_command("files", "folder", Get, Standard, Read(reads::describe_directory), "path* info=files|folders|size",
            "A folder's counts and size."),
        define_command("files", "folders", Get, Standard, Read(reads::list_directories), "folder +total",
            "List folders.").alias_of(&["list_folders"]),
        define_command("files", "open", Post, Standard, App(app::open_file), "file path +newtab",
            "Open a file in the app."),
        define_command("files", "create", Post, Standard, route_write(writes::create_note), "name path content template +overwrite +open +newtab",
            "Create a note.").alias_of(&["create_note"]).with_tier_range(Standard, NeedsConfirmation),
        define_command("files", "read", Get, Standard, Read(reads::read_note), "file path",
            "Read a note.").alias_of(&["read_note"]),
        define_command("files", "append", Post, Standard, route_write(writes::append_to_note), "file path content* heading +inline",
            "Append to a note.").alias_of(&["append_note"]),
        define_command("files", "prepend", Post, Standard, route_write(writes::prepend_to_note), "file path content* heading +inline",
            "Prepend to a note, after its properties.").form_of("append_note"),
        define_command("files", "move", Post, NeedsConfirmation, route_write(writes::move_file), "file path to*",
            "Move a file. Links follow.").alias_of(&["move_note"]).with_deferral(Deferral::LinkRewrites),
        define_command("files", "rename", Post, NeedsConfirmation, route_write(writes::rename_file), "file path name*",
            "Rename a file. Links follow.").alias_of(&["rename_note"]).with_deferral(Deferral::LinkRewrites),
        define_command("files", "delete", Delete, NeedsConfirmation, route_write(writes::delete_file), "file path +permanent",
            "Move a file to the trash.").alias_of(&["delete_note"]),
        define_command("links", "backlinks", Get, Standard, Read(reads::list_backlinks), "file path format=json|tsv|csv +counts +total",
            "The notes that link to a file.").form_of("get_links"),
        define_command("links", "links", Get, Standard, Read(reads::list_outgoing_links), "file path +total",
            "A note's outgoing links.").form_of("get_links"),
        define_command("links", "unresolved", Get, Standard, Read(reads::list_unresolved_links), "format=json|tsv|csv +total +counts +verbose",
            "Link targets that do not exist.").alias_of(&["list_unresolved_links"]),
        define_command("links", "orphans", Get, Standard, Read(reads::list_orphans), "+total",
            "Notes without incoming links.").alias_of(&["list_orphans"]),
        define_command("links", "deadends", Get, Standard, Read(reads::list_dead_ends), "+total",
            "Notes without outgoing links.").alias_of(&["list_dead_ends"]),
        define_command("outline", "outline", Get, Standard, Read(reads::format_outline), "file path format=tree|md|json +total",
            "A note's headings.").alias_of(&["get_outline"]),
        define_command("plugins", "plugins", Get, Standard, Binary, "filter=core|community format=json|tsv|csv +versions",
            "List installed plugins."),
        define_command("plugins", "plugins:enabled", Get, Standard, Binary, "filter=core|community format=json|tsv|csv +versions",
            "List enabled plugins."),
        define_command("plugins", "plugins:restrict", Post, Dangerous, Binary, "+on +off",
            "Check or switch restricted mode."),
        define_command("plugins", "plugin", Get, Standard, Binary, "id*",
            "A plugin's details."),
        define_command("plugins", "plugin:enable", Post, NeedsConfirmation, Binary, "id* filter=core|community",
            "Enable a plugin."),
        define_command("plugins", "plugin:disable", Post, NeedsConfirmation, Binary, "id* filter=core|community",
            "Disable a plugin."),
        define_command("plugins", "plugin:install", Post, Dangerous, Binary, "id* +enable",
            "Install a community plugin."),
        define_command("plugins", "plugin:uninstall", Delete, Dangerous, Binary, "id*",
            "Uninstall a community plugin."),
        define_command("plugins", "plugin:reload", Post, NeedsConfirmation, Binary, "id*",
            "Reload a plugin."),
        define_command("properties", "aliases", Get, Standard, Read(reads::list_aliases), "file path +total +verbose +active",
            "List aliases.").alias_of(&["list_aliases"]),
        define_command("properties", "properties", Get, Standard, Read(reads::list_properties), "file path name sort=name|count format=yaml|json|tsv +total +counts +active",
            "The properties of the vault or of a note.").alias_of(&["get_properties", "list_properties"]),
        define_command("properties", "property:set", Post, Standard, route_write(writes::set_property), "name* value* type=text|list|number|checkbox|date|datetime file path",
            "Set a property.").alias_of(&["set_property"]),
        define_command("properties", "property:remove", Delete, NeedsConfirmation, route_write(writes::remove_property), "name* file path",
            "Remove a property.").alias_of(&["remove_property"]),
        define_command("properties", "property:read", Get, Standard, Read(reads::read_property), "name* file path",
            "A property's value.").form_of("get_properties"),
        define_command("publish", "publish:site", Get, Standard, Binary, "",
            "The Publish site's details."),
        define_command("publish", "publish:list", Get, Standard, Binary, "+total",
            "List published files."),
        define_command("publish", "publish:status", Get, Standard, Binary, "+total +new +changed +deleted",
            "What is still to be published."),
        define_command("publish", "publish:add", Post, NeedsConfirmation, Binary, "file path +changed",
            "Publish a file, or all changed ones."),
        define_command("publish", "publish:remove", Delete, NeedsConfirmation, Binary, "file path",
            "Unpublish a file."),
        define_command("publish", "publish:open", Post, NeedsConfirmation, Binary, "file path",
            "Open a file on the published site."),
        define_command("random", "random", Post, Standard, App(app::open_random_note), "folder +newtab",
            "Open a random note."),
        define_command("random", "random:read", Get, Standard, Read(reads::read_random_note), "folder",
            "Read a random note.").form_of("read_note"),
        define_command("search", "search", Get, Standard, Read(reads::search_notes), "query* path limit format=text|json +total +case",
            "The paths of notes in which every word occurs.").alias_of(&["search_notes"]),
        define_command("search", "search:context", Get, Standard, Read(reads::search_lines), "query* path limit format=text|json +case",
            "Matching lines, as path:line: text.").form_of("search_notes"),
        define_command("search", "search:open", Post, NeedsConfirmation, Binary, "query",
            "Open the search view."),
        define_command("sync", "sync", Post, NeedsConfirmation, Binary, "+on +off",
            "Pause or resume Sync."),
        define_command("sync", "sync:status", Get, Standard, Binary, "",
            "Sync's status and usage."),
        define_command("sync", "sync:history", Get, Standard, Binary, "file path +total",
            "A file's versions in Sync."),
        define_command("sync", "sync:read", Get, Standard, Binary, "file path version*",
            "Read a version from Sync."),
        define_command("sync", "sync:restore", Post, NeedsConfirmation, Binary, "file path version*",
            "Restore a version from Sync."),
        define_command("sync", "sync:open", Post, NeedsConfirmation, Binary, "file path",
            "Open Sync's history."),
        define_command("sync", "sync:deleted", Get, Standard, Binary, "+total",
            "Deleted files that Sync holds."),
        define_command("tags", "tags", Get, Standard, Read(reads::list_tags), "file path sort=name|count format=json|tsv|csv +total +counts +active",
            "The tags of the vault or of a note.").alias_of(&["list_tags"]),
        define_command("tags", "tag", Get, Standard, Read(reads::list_tagged_notes), "name* +total +verbose",
            "The notes with a tag.").form_of("list_tags"),
        define_command("tasks", "tasks", Get, Standard, Read(reads::list_tasks), "file path status format=text|json|tsv|csv +total +done +todo +verbose +active +daily",
            "List tasks.").alias_of(&["list_tasks"]),
        define_command("tasks", "task", Post, Standard, route_write(writes::update_task), "ref file path line status +toggle +daily +done +todo",
            "Show or update a task.").alias_of(&["update_task"]),
        define_command("templates", "templates", Get, Standard, Read(reads::list_templates), "+total",
            "List templates.").alias_of(&["list_templates"]),
        define_command("templates", "template:read", Get, Standard, Read(reads::read_template), "name* title +resolve",
            "Read a template.").alias_of(&["read_template"]),
        define_command("templates", "template:insert", Post, NeedsConfirmation, route_write(writes::insert_template), "name* file path",
            "Add a template to the note that file or path names.").form_of("append_note"),
        define_command("themes", "themes", Get, Standard, Binary, "+versions",
            "List installed themes."),
        define_command("themes", "theme", Get, Standard, Binary, "name",
            "The active theme, or one's details."),
        define_command("themes", "theme:set", Post, NeedsConfirmation, Binary, "name*",
            "Choose a theme."),
        define_command("themes", "theme:install", Post, NeedsConfirmation, Binary, "name* +enable",
            "Install a community theme."),
        define_command("themes", "theme:uninstall", Delete, NeedsConfirmation, Binary, "name*",
            "Uninstall a theme."),
        define_command("snippets", "snippets", Get, Standard, Binary, "",
            "List CSS snippets."),
        define_command("snippets", "snippets:enabled", Get, Standard, Binary, "",
            "List enabled CSS snippets."),
        define_command("snippets", "snippet:enable", Post, NeedsConfirmation, Binary, "name*",
            "Enable a CSS snippet."),
        define_command("snippets", "snippet:disable", Post, NeedsConfirmation, Binary, "name*",
            "Disable a CSS snippet."),
        define_command("files", "unique", Post, Standard, route_write(writes::create_unique_note), "name content paneType=tab|split|window +open",
            "Create a note named by the time.").form_of("create_note"),
        define_command("vault", "vault", Get, Standard, Read(reads::describe_vault), "info=name|path|files|folders|size",
            "The vault's name, counts and size."),
        define_command("vault", "vaults", Get, Standard, Binary, "+total +verbose",
            "List the vaults that Obsidian knows."),
        define_command("vault", "vault:open", Post, NeedsConfirmation, Binary, "name*",
            "Switch vaults. Obsidian allows it only in its terminal interface."),
        define_command("web", "web", Post, Dangerous, Binary, "url* +newtab",
            "Open an address in the web viewer."),
        define_command("wordcount", "wordcount", Get, Standard, Read(reads::count_words), "file path +words +characters",
            "A note's words and characters.").alias_of(&["count_words"]),
        define_command("workspace", "workspace", Get, Standard, App(app::describe_workspace), "+ids",
            "The open views, by area."),
        define_command("workspace", "workspaces", Get, Standard, Binary, "+total",
            "List saved workspaces."),
        define_command("workspace", "workspace:save", Post, NeedsConfirmation, Binary, "name",
            "Save the layout as a workspace."),
        define_command("workspace", "workspace:load", Post, NeedsConfirmation, Binary, "name*",
            "Load a saved workspace."),
        define_command("workspace", "workspace:delete", Delete, NeedsConfirmation, Binary, "name*",
            "Delete a saved workspace."),
        define_command("workspace", "tabs", Get, Standard, App(app::list_tabs), "+ids",
            "List open tabs."),
        define_command("workspace", "tab:open", Post, Standard, App(app::open_tab), "group file view",
            "Open a file in a new tab."),
        define_command("workspace", "recents", Get, Standard, App(app::list_recent_files), "+total",
            "Recently opened files."),
        define_command("developer", "devtools", Post, Dangerous, Binary, "",
            "Show or hide the developer tools."),
        define_command("developer", "dev:debug", Post, Dangerous, Binary, "+on +off",
            "Attach or detach the debugger."),
        define_command("developer", "dev:cdp", Post, Dangerous, Binary, "method* params",
            "Call the Chrome DevTools Protocol."),
        define_command("developer", "dev:errors", Get, Dangerous, Binary, "+clear",
            "Captured errors."),
        define_command("developer", "dev:screenshot", Post, Dangerous, Binary, "path",
            "Take a screenshot."),
        define_command("developer", "dev:console", Get, Dangerous, Binary, "limit level=log|warn|error|info|debug +clear",
            "Captured console messages."),
        define_command("developer", "dev:css", Get, Dangerous, Binary, "selector* prop",
            "Inspect CSS."),
        define_command("developer", "dev:dom", Get, Dangerous, Binary, "selector* attr css +total +text +inner +all",
            "Query the DOM."),
        define_command("developer", "dev:mobile", Post, Dangerous, Binary, "+on +off",
            "Switch mobile emulation."),
        define_command("developer", "eval", Post, Dangerous, Binary, "code*",
            "Run JavaScript in the app."),
    ]
}
