//! The vault's settings, from the JSON files in its config directory.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::Value;

use super::File;
use crate::error::{Result, fail};
use crate::note::Format;
use crate::note::code::{self, PluginSettings};
use crate::text::fold::normalize_key;
use crate::text::js_regex;

const MAX_REPORTED_EXCLUSIONS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConfigFile {
    App,
    DailyNotes,
    Templates,
    Types,
    Plugins,
    Dataview,
}

impl ConfigFile {
    pub const ALL: [ConfigFile; 6] = [
        ConfigFile::App,
        ConfigFile::DailyNotes,
        ConfigFile::Templates,
        ConfigFile::Types,
        ConfigFile::Plugins,
        ConfigFile::Dataview,
    ];

    pub fn name(self) -> &'static str {
        match self {
            ConfigFile::App => "app.json",
            ConfigFile::DailyNotes => "daily-notes.json",
            ConfigFile::Templates => "templates.json",
            ConfigFile::Types => "types.json",
            ConfigFile::Plugins => "community-plugins.json",
            ConfigFile::Dataview => "plugins/dataview/data.json",
        }
    }
}

#[derive(Default)]
pub struct Config {
    /// This maps each existing file to its JSON or to its parse error.
    files: BTreeMap<ConfigFile, Result<Value, String>>,
    /// This has one element for each entry of "Excluded files". A blank entry is `None`.
    excluded: Vec<Option<Exclusion>>,
    /// This counter increases with every change.
    pub revision: u32,
}

enum Exclusion {
    Prefix(String),
    Pattern(Regex),
    /// The pattern does not compile. The value is the error.
    Invalid(String),
}

pub struct DailyNotes<'a> {
    pub folder: &'a str,
    pub format: &'a str,
    pub template: Option<&'a str>,
}

/// Parses a JSON file, which may start with a byte-order mark.
pub fn parse_json(bytes: Vec<u8>) -> Result<Value, String> {
    let text = crate::note::decode(bytes).map_err(|_| "it is not saved as UTF-8".to_owned())?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| format!("it is not valid JSON ({error})"))
}

impl Config {
    pub fn set(&mut self, file: ConfigFile, bytes: Option<Vec<u8>>) {
        match bytes {
            Some(bytes) => self.files.insert(file, parse_json(bytes)),
            None => self.files.remove(&file),
        };
        let filters = self.get_value(ConfigFile::App, "userIgnoreFilters").and_then(Value::as_array);
        self.excluded = filters.into_iter().flatten().map(|filter| Exclusion::parse(filter.as_str()?)).collect();
        self.revision += 1;
    }

    pub fn get_value(&self, file: ConfigFile, name: &str) -> Option<&Value> {
        self.files.get(&file)?.as_ref().ok()?.get(name)
    }

    pub fn get_string(&self, file: ConfigFile, name: &str) -> Option<&str> {
        self.get_value(file, name)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// Fails if `file` exists but cannot be parsed. Use it where the defaults would give a wrong result.
    pub fn require(&self, file: ConfigFile) -> Result<&Config> {
        if let Some(Err(error)) = self.files.get(&file) {
            fail!(
                Unavailable,
                "The vault's {} cannot be used: {error}. Save that setting again in Obsidian.",
                file.name()
            );
        }
        Ok(self)
    }

    pub fn list_errors(&self) -> impl Iterator<Item = String> {
        let files = self
            .files
            .iter()
            .filter_map(|(file, json)| Some(format!("{} is ignored: {}", file.name(), json.as_ref().err()?)));
        // Entries are identified by number, since their text may name a directory that is hidden from the client.
        let exclusions = self.excluded.iter().zip(1..).filter_map(|(exclusion, number)| {
            let Some(Exclusion::Invalid(cause)) = exclusion else { return None };
            Some(format!("Entry {number} of Obsidian's \"Excluded files\" is ignored: {cause}"))
        });
        files.chain(exclusions.take(MAX_REPORTED_EXCLUSIONS))
    }

    /// Returns true if Obsidian's "Excluded files" setting matches `file`.
    pub fn excludes(&self, file: &File) -> bool {
        self.excluded.iter().flatten().any(|exclusion| match exclusion {
            Exclusion::Prefix(prefix) => file.key.starts_with(prefix),
            Exclusion::Pattern(pattern) => pattern.is_match(&file.path),
            Exclusion::Invalid(_) => false,
        })
    }

    /// Returns true if `plugin` is enabled, or if the plugin list cannot be parsed.
    pub fn is_enabled(&self, plugin: &str) -> bool {
        let contains_plugin = |ids: &Value| ids.as_array().is_none_or(|ids| ids.iter().any(|id| id == plugin));
        self.files.get(&ConfigFile::Plugins).is_some_and(|ids| ids.as_ref().map_or(true, contains_plugin))
    }

    /// Returns the code in `text` that an enabled plugin would run. If Dataview's settings cannot be parsed, all code
    /// counts as its JavaScript.
    pub fn find_runnable_code(&self, format: Format, text: &str) -> Vec<(&'static str, String)> {
        let prefix = self.get_value(ConfigFile::Dataview, "inlineJsQueryPrefix").and_then(Value::as_str);
        let settings = PluginSettings {
            is_enabled: &|plugin| self.is_enabled(plugin),
            dataview_keyword: self.get_string(ConfigFile::Dataview, "dataviewJsKeyword"),
            dataview_prefix: if self.require(ConfigFile::Dataview).is_ok() { prefix } else { Some("") },
        };
        code::find_executable_code(format, text, &settings)
    }

    pub fn link_format(&self) -> &str {
        self.get_string(ConfigFile::App, "newLinkFormat").unwrap_or("shortest")
    }

    pub fn templates_directory(&self) -> Option<&str> {
        self.get_string(ConfigFile::Templates, "folder")
            .map(|directory| directory.trim_matches('/'))
            .filter(|directory| !directory.is_empty())
    }

    pub fn is_template(&self, path: &str) -> bool {
        self.templates_directory()
            .is_some_and(|directory| super::path::is_within(&normalize_key(path), &normalize_key(directory)))
    }

    /// Returns the directory of Obsidian's "Default location for new notes". "Same folder as current file" gives the
    /// vault root, because a daily note has no source file.
    fn get_new_note_directory(&self) -> Result<&str> {
        self.require(ConfigFile::App)?;
        let is_fixed_directory = self.get_string(ConfigFile::App, "newFileLocation") == Some("folder");
        Ok(self.get_string(ConfigFile::App, "newFileFolderPath").filter(|_| is_fixed_directory).unwrap_or(""))
    }

    pub fn get_daily_note_settings(&self) -> Result<DailyNotes<'_>> {
        self.require(ConfigFile::DailyNotes)?;
        let text = |name| self.get_string(ConfigFile::DailyNotes, name);
        let folder = text("folder").map_or_else(|| self.get_new_note_directory(), Ok)?.trim_matches('/');
        Ok(DailyNotes { folder, format: text("format").unwrap_or("YYYY-MM-DD"), template: text("template") })
    }

    /// Returns the name of the type that `types.json` assigns to the property `name`.
    pub fn get_property_type(&self, name: &str) -> Option<&str> {
        let types = self.get_value(ConfigFile::Types, "types")?.as_object()?;
        types.iter().find(|(candidate, _)| crate::text::fold::keys_equal(candidate, name))?.1.as_str()
    }
}

impl Exclusion {
    fn parse(filter: &str) -> Option<Exclusion> {
        let filter = filter.trim();
        match filter.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')).filter(|pattern| !pattern.is_empty()) {
            Some(source) => Some(js_regex::compile(source, true).map_or_else(Exclusion::Invalid, Exclusion::Pattern)),
            None => (!filter.is_empty()).then(|| Exclusion::Prefix(normalize_key(filter).into_owned())),
        }
    }
}
