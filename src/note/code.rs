//! Detects code in a note that a community plugin would execute.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::frontmatter::{Frontmatter, format_value};
use super::{Format, Note, canvas, tasks_query};

/// Maps each plugin id to the code block languages that the plugin executes.
const SCRIPT_LANGUAGES: [(&str, &[&str]); 3] = [
    (DATAVIEW, &["dataviewjs"]),
    ("datacore", &["datacorejs", "datacorejsx", "datacorets", "datacoretsx"]),
    ("js-engine", &["js-engine", "js-engine-debug"]),
];
const DATAVIEW: &str = "dataview";
const EXCALIDRAW: &str = "obsidian-excalidraw-plugin";
const TASKS: &str = "obsidian-tasks-plugin";
const TEMPLATER: &str = "templater-obsidian";
const DEFAULT_INLINE_PREFIX: &str = "$=";
const ONLOAD_PROPERTY: &str = "excalidraw-onload-script";
/// Tasks adds its value to every query of the note.
const INSTRUCTIONS_PROPERTY: &str = "TQ_extra_instructions";

/// The settings that determine which text is code.
pub struct PluginSettings<'a> {
    pub is_enabled: &'a dyn Fn(&str) -> bool,
    /// Dataview's `dataviewJsKeyword`. The default counts too, since it applies until the plugin is reloaded.
    pub dataview_keyword: Option<&'a str>,
    /// Dataview's `inlineJsQueryPrefix`. The default counts too. An empty prefix matches all code.
    pub dataview_prefix: Option<&'a str>,
}

/// Returns each script in `text` that an enabled plugin would execute, with that plugin's id.
pub fn find_executable_code(format: Format, text: &str, settings: &PluginSettings) -> Vec<(&'static str, String)> {
    let is_enabled = settings.is_enabled;
    if format == Format::Canvas {
        return canvas::parse_card_texts(text)
            .iter()
            .flat_map(|card| find_executable_code(Format::Markdown, card, settings))
            .collect();
    }
    let mut scripts = Vec::new();
    if is_enabled(TEMPLATER) {
        // A `%>` inside a string literal does not end the script, so the script extends to the last `%>`.
        let commands = text.split("<%").skip(1).map(|rest| rest.rfind("%>").map_or(rest, |end| &rest[..end]));
        scripts.extend(commands.map(|code| (TEMPLATER, code.replace('\r', ""))));
    }
    let reads_properties = is_enabled(EXCALIDRAW) || is_enabled(TASKS);
    let note = if reads_properties { Note::parse(Format::Markdown, text.to_owned()) } else { Note::default() };
    scripts.extend(find_in_properties(&note));
    if is_enabled(TASKS) || SCRIPT_LANGUAGES.iter().any(|(plugin, _)| is_enabled(plugin)) {
        scripts.extend(find_in_markdown(text, &note.frontmatter, settings));
    }
    scripts.retain(|(plugin, _)| is_enabled(plugin));
    scripts
}

fn find_in_properties(note: &Note) -> Vec<(&'static str, String)> {
    let frontmatter = &note.frontmatter;
    let mut scripts = Vec::new();
    let source = &note.text()[..frontmatter.body_start];
    for (plugin, name) in [(EXCALIDRAW, ONLOAD_PROPERTY), (TASKS, INSTRUCTIONS_PROPERTY)] {
        let property_scripts = match frontmatter.get(name).map(format_value) {
            Some(query) if plugin == TASKS => tasks_query::find_scripts(&query, frontmatter),
            Some(script) => Vec::from_iter((!script.trim().is_empty()).then(|| script.into_owned())),
            // Obsidian may read YAML that exceeds this parser's limits.
            None => Vec::from_iter(source.contains(name).then(|| source.to_owned())),
        };
        scripts.extend(property_scripts.into_iter().map(|script| (plugin, script)));
    }
    scripts
}

fn find_in_markdown(text: &str, frontmatter: &Frontmatter, settings: &PluginSettings) -> Vec<(&'static str, String)> {
    let mut scripts = Vec::new();
    let mut open_block = None;
    let prefixes = [DEFAULT_INLINE_PREFIX, settings.dataview_prefix.unwrap_or(DEFAULT_INLINE_PREFIX)];
    let keyword = settings.dataview_keyword.map(str::to_lowercase);
    let match_inline_query = |code: &str| {
        prefixes.iter().any(|prefix| code.trim_start().starts_with(prefix)).then(|| (DATAVIEW, code.to_owned()))
    };
    for (event, range) in Parser::new(text).into_offset_iter() {
        match (event, &mut open_block) {
            (Event::Start(Tag::CodeBlock(kind)), _) => open_block = Some((kind, String::new())),
            (Event::Text(part), Some((_, code))) => code.push_str(&part),
            (Event::End(TagEnd::CodeBlock), Some((kind, code))) => {
                let info = if let CodeBlockKind::Fenced(info) = kind { info.to_lowercase() } else { String::new() };
                let language = info.split_whitespace().next().unwrap_or("");
                if language == "tasks" {
                    scripts
                        .extend(tasks_query::find_scripts(code, frontmatter).into_iter().map(|script| (TASKS, script)));
                }
                if keyword.as_deref() == Some(language) {
                    scripts.push((DATAVIEW, code.clone()));
                }
                match SCRIPT_LANGUAGES.iter().find(|(_, languages)| languages.contains(&language)) {
                    Some((plugin, _)) => scripts.push((*plugin, std::mem::take(code))),
                    None => scripts.extend(match_inline_query(code)),
                }
                // Callout plugins render the block's content as Markdown, so it is scanned recursively.
                if language.starts_with("ad-") && code.len() < text.len() && !code.contains("ad-") {
                    scripts.extend(find_in_markdown(code, frontmatter, settings));
                }
                open_block = None;
            }
            (Event::Code(code), _) => scripts.extend(match_inline_query(&code)),
            // Dataview evaluates every rendered `<code>` element, including those written as HTML.
            (Event::Html(html) | Event::InlineHtml(html), _) if html.to_ascii_lowercase().contains("<code") => {
                let element = text[range.start..].split("</code>").next().unwrap_or("");
                // Markup or an entity may split or encode a prefix.
                let has_prefix_start =
                    |prefix: &&str| prefix.chars().next().is_none_or(|first| element.contains(first));
                let may_run = element.contains('&') || prefixes.iter().any(has_prefix_start);
                scripts.extend(may_run.then(|| (DATAVIEW, crate::text::truncate_with_ellipsis(element, 10_000))));
            }
            _ => {}
        }
    }
    scripts
}
