//! Official commands that run through the app's public API.

use super::arguments::Args;
use super::output::format_list;
use super::reads::select_random_note;
use crate::commands::prelude::*;
use crate::host::{AppAction, AppResponse, Tab};

fn app_action_error() -> Interrupt {
    ErrorCode::Unavailable.with_message("Obsidian could not perform the action.").into()
}

fn open_in_app(view: VaultView, file: &File, in_new_tab: bool) -> Result<String> {
    let pane = in_new_tab.then(|| "tab".to_owned());
    match view.host().run_app_action(AppAction::Open { path: file.path.to_string(), pane })? {
        Some(AppResponse::Opened(_)) => Ok(format!("Opened: {}", file.path)),
        _ => Err(app_action_error()),
    }
}

/// Resolves `path` or `file` to an existing file. The app would create a missing file when opening it.
fn resolve_existing_file<'a>(view: VaultView<'a>, args: Args) -> Result<&'a File> {
    let Some(target) = args.get_target() else { fail!(InvalidArgument, "`path` or `file` is required.") };
    view.resolve_file(&target.into())
}

pub fn open_file(view: VaultView, args: Args) -> Result<String> {
    open_in_app(view, resolve_existing_file(view, args)?, args.has_flag("newtab"))
}

pub fn open_tab(view: VaultView, args: Args) -> Result<String> {
    if args.get_text("view").is_some() || args.get_text("group").is_some() {
        fail!(InvalidArgument, "The app's public API does not support `view` or `group`. Pass only `file`.");
    }
    open_in_app(view, resolve_existing_file(view, args)?, true)
}

pub fn open_random_note(view: VaultView, args: Args) -> Result<String> {
    open_in_app(view, select_random_note(view, args)?, args.has_flag("newtab"))
}

pub fn get_version(view: VaultView, _: Args) -> Result<String> {
    match view.host().run_app_action(AppAction::Version)? {
        Some(AppResponse::Version(version)) => Ok(version.clone()),
        _ => Err(app_action_error()),
    }
}

pub fn list_recent_files(view: VaultView, args: Args) -> Result<String> {
    let Some(AppResponse::Paths(paths)) = view.host().run_app_action(AppAction::Recents)? else {
        return Err(app_action_error());
    };
    Ok(format_list(args, paths.iter().filter(|path| view.get_file(path).is_some()).cloned()))
}

fn get_visible_tabs(view: VaultView) -> Result<Vec<Tab>> {
    let mut tabs = match view.host().run_app_action(AppAction::Tabs)? {
        Some(AppResponse::Tabs(tabs)) => tabs.clone(),
        Some(AppResponse::Paths(paths)) if paths.is_empty() => Vec::new(),
        _ => return Err(app_action_error()),
    };
    tabs.retain(|tab| tab.path.as_ref().is_none_or(|path| view.get_file(path).is_some()));
    Ok(tabs)
}

fn format_tab(tab: &Tab, args: Args) -> String {
    let label = format!("[{}] {}", tab.kind, tab.path.as_deref().unwrap_or(""));
    match &tab.id {
        Some(id) if args.has_flag("ids") => format!("{}\t{id}", label.trim_end()),
        _ => label.trim_end().to_owned(),
    }
}

pub fn list_tabs(view: VaultView, args: Args) -> Result<String> {
    let tabs = get_visible_tabs(view)?;
    Ok(format_list(args, tabs.iter().filter(|tab| tab.area == "main").map(|tab| format_tab(tab, args))))
}

pub fn describe_workspace(view: VaultView, args: Args) -> Result<String> {
    let tabs = get_visible_tabs(view)?;
    let format_area = |area_tabs: &[Tab]| {
        area_tabs.iter().fold(area_tabs[0].area.clone(), |text, tab| format!("{text}\n  {}", format_tab(tab, args)))
    };
    Ok(format_list(args, tabs.chunk_by(|left, right| left.area == right.area).map(format_area)))
}
