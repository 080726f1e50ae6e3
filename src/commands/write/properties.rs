//! Commands that set and remove frontmatter properties.

use super::{Target, build_file_header, check_markdown, open_note};
use crate::commands::prelude::*;
use crate::limits::MAX_LIST_ITEMS;
use crate::note::frontmatter::{as_items, format_value};
use crate::note::property::{PropertyType, decode_stringified_value, split_identifiers, unquote_links};
use crate::retrieval::metadata::require_valid_frontmatter;
use crate::retrieval::metadata::truncate_value;
use crate::text::fold::{keys_equal, normalize_key};
use crate::text::fuzzy::find_closest_names;

/// Converts `value` to `requested_type`, or else to the existing type of the property `name`.
/// Returns `None` if no conversion applies.
pub fn convert_property_value(
    view: VaultView,
    note: &Note,
    name: &str,
    value: &Value,
    requested_type: Option<PropertyType>,
) -> Result<Option<Value>> {
    if name.trim().is_empty() || name.contains(char::is_control) {
        fail!(InvalidArgument, "A property name must not be empty or contain control characters.");
    }
    let builtin_type = matches!(&*normalize_key(name), "tags" | "aliases" | "cssclasses").then_some(PropertyType::List);
    let assigned_type = view.config().get_property_type(name).and_then(PropertyType::from_config_name);
    let current_type = note.frontmatter.get(name).and_then(PropertyType::infer_from_value);
    let unquoted_value = unquote_links(value);
    let converted_value = match requested_type.or(builtin_type).or(assigned_type).or(current_type) {
        Some(property_type) => property_type.convert(&unquoted_value).map(Some).map_err(|mut message| {
            if requested_type.is_none() {
                message += &format!(" \"{name}\" is a {} property; pass `type` to change that.", property_type.name());
            }
            ErrorCode::InvalidArgument.with_message(message)
        })?,
        // A type inferred from other notes is only a hint, so a failed conversion is not an error.
        None => view.infer_property_type(name).and_then(|property_type| property_type.convert(&unquoted_value).ok()),
    };
    Ok(match converted_value {
        Some(Value::Array(list)) if matches!(&*normalize_key(name), "tags" | "cssclasses") => {
            Some(split_identifiers(&list).into())
        }
        Some(converted_value) => Some(unquote_links(&converted_value)),
        None => (unquoted_value != *value).then_some(unquoted_value),
    })
}

/// Returns true if two items of the list property `name` are equal. Tags are compared without case and leading `#`.
fn list_items_equal(name: &str, left: &Value, right: &Value) -> bool {
    if keys_equal(name, "tags") {
        keys_equal(format_value(left).trim_start_matches('#'), format_value(right).trim_start_matches('#'))
    } else {
        format_value(left) == format_value(right)
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UpdateMode {
    Set,
    Add,
    Remove,
}

#[derive(Deserialize, JsonSchema)]
pub struct SetProperty {
    pub path: Option<ClientPath>,
    pub paths: Option<Vec<ClientPath>>,
    pub version: Option<String>,
    pub name: String,
    #[schemars(with = "crate::framework::arguments::AnyValue")]
    pub value: Value,
    pub r#type: Option<PropertyType>,
    pub mode: Option<UpdateMode>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum SetPropertyOutput {
    SingleNote {
        #[serde(flatten)]
        file: FileHeader,
        value: Option<Value>,
    },
    MultipleNotes {
        #[serde(rename = "notes")]
        note_count: usize,
    },
}

impl Output for SetPropertyOutput {
    fn get_path(&self) -> Option<&str> {
        match self {
            Self::SingleNote { file, .. } => file.get_path(),
            Self::MultipleNotes { .. } => None,
        }
    }

    fn take_version(&mut self) -> Option<String> {
        match self {
            Self::SingleNote { file, .. } => file.take_version(),
            Self::MultipleNotes { .. } => None,
        }
    }
}

impl SetProperty {
    /// Returns the new value of the property in `note`, or `None` if a list would be unchanged.
    fn compute_value(&self, view: VaultView, note: &Note) -> Result<Option<Value>> {
        let name = self.name.trim();
        let mode = self.mode.unwrap_or(UpdateMode::Set);
        if mode == UpdateMode::Set {
            let converted_value = convert_property_value(view, note, name, &self.value, self.r#type)?;
            return Ok(Some(converted_value.unwrap_or_else(|| decode_stringified_value(&self.value))));
        }
        let operand =
            convert_property_value(view, note, name, &self.value, Some(PropertyType::List))?.unwrap_or_default();
        let current_value = note.frontmatter.get(name).filter(|value| !value.is_null());
        let mut list: Vec<Value> = current_value.into_iter().flat_map(as_items).cloned().collect();
        let original_length = list.len();
        if mode == UpdateMode::Remove {
            // An existing item may contain the separators at which `operand` was split.
            list.retain(|existing_item| existing_item.is_null() || !as_items(&self.value).contains(existing_item));
        }
        for item in as_items(&operand).iter().filter(|item| !item.is_null()) {
            if mode == UpdateMode::Remove {
                list.retain(|existing_item| !list_items_equal(name, existing_item, item));
            } else if !list.iter().any(|existing_item| list_items_equal(name, existing_item, item)) {
                list.push(item.clone());
            }
        }
        Ok((list.len() != original_length).then(|| list.into()))
    }

    fn update_note(&self, writer: &mut VaultWriter, path: &ClientPath) -> Result<FileId> {
        let file = writer.view().resolve_file(path)?;
        let (id, note) = open_note(writer, file, self.version.as_deref())?;
        check_markdown(&note)?;
        require_valid_frontmatter(file, &note)?;
        if let Some(value) = self.compute_value(writer.view(), &note)? {
            writer.edit(id, note.set_property(self.name.trim(), Some(&value))?)?;
        }
        Ok(id)
    }
}

impl WriteCommand for SetProperty {
    type Output = SetPropertyOutput;

    fn run(self, writer: &mut VaultWriter) -> Result<SetPropertyOutput> {
        match (&self.path, self.paths.as_deref().unwrap_or_default()) {
            (Some(path), []) => {
                let id = self.update_note(writer, path)?;
                let value = writer.note(id).frontmatter.get(self.name.trim()).map(truncate_value);
                Ok(SetPropertyOutput::SingleNote { file: build_file_header(writer, id), value })
            }
            (Some(_), _) => fail!(InvalidArgument, "Pass `path` or `paths`, not both."),
            (None, []) => fail!(InvalidArgument, "The argument `path` is missing."),
            (None, paths) if paths.len() > MAX_LIST_ITEMS => {
                fail!(TooLarge, "`paths` has {} items; the limit is {MAX_LIST_ITEMS}.", paths.len())
            }
            (None, paths) => {
                for path in paths {
                    self.update_note(writer, path)?;
                }
                Ok(SetPropertyOutput::MultipleNotes { note_count: paths.len() })
            }
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RemoveProperty {
    #[serde(flatten)]
    pub target: Target,
    pub name: String,
}

impl WriteCommand for RemoveProperty {
    type Output = FileHeader;

    const TIER: Tier = Tier::NeedsConfirmation;

    fn run(self, writer: &mut VaultWriter) -> Result<FileHeader> {
        let (id, note) = self.target.open_exact_note(writer)?;
        check_markdown(&note)?;
        let name = self.name.trim();
        let frontmatter = require_valid_frontmatter(writer.file(id), &note)?;
        if frontmatter.get(name).is_none() {
            return Err(ErrorCode::NotFound
                .with_message(format!(
                    "The note has no property \"{}\". Run get_properties.",
                    truncate_with_ellipsis(name, 60)
                ))
                .with_candidates(find_closest_names(name, frontmatter.properties.iter().map(|(key, _)| &**key)))
                .into());
        }
        writer.edit(id, note.set_property(name, None)?)?;
        Ok(build_file_header(writer, id))
    }
}
