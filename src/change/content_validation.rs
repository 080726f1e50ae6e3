//! Validates the text that a change writes: canvases and bases must parse, and new runnable code is detected.

use rustc_hash::FxHashSet;

use super::Op;
use crate::error::{CallError, ErrorCode, Result};
use crate::note::{Format, Note, canvas};
use crate::query::bases::definition::Base;
use crate::text::Span;
use crate::vault::config::Config;
use crate::vault::path;

/// Pairs the id of a plugin with a piece of code that it would run.
type RunnableCode = (&'static str, String);

/// Locates runnable code that a change adds or modifies.
pub struct NewCode<'a> {
    pub path: &'a str,
    pub plugin_id: &'static str,
}

/// Validates the ops of one change in order, and collects the runnable code before and after them.
pub struct ContentValidator<'a> {
    config: &'a Config,
    /// This code occurs in trusted templates or in the original texts. Moving or copying it does not make it new.
    existing_code: FxHashSet<RunnableCode>,
    /// This code occurs in the resulting texts. Each item has the path of its file.
    written_code: Vec<(&'a str, RunnableCode)>,
}

impl<'a> ContentValidator<'a> {
    pub fn new(config: &'a Config, trusted_templates: &[String]) -> Self {
        let existing_code = trusted_templates
            .iter()
            .flat_map(|template| config.find_runnable_code(Format::Markdown, template))
            .collect();
        ContentValidator { config, existing_code, written_code: Vec::new() }
    }

    /// Fails if `op` makes a valid canvas invalid or writes an invalid base.
    pub fn validate_op(&mut self, op: &'a Op) -> Result<()> {
        let Some((path, before, after)) = op.get_texts() else { return Ok(()) };
        let Some(format) = path::format(path) else { return Ok(()) };
        match format {
            Format::Canvas => validate_canvas(path, before, &after)?,
            Format::Base if !matches!(op, Op::Remove { .. }) => validate_base(&after)?,
            _ => {}
        }
        self.existing_code.extend(self.config.find_runnable_code(format, before));
        self.written_code.extend(self.config.find_runnable_code(format, &after).into_iter().map(|code| (path, code)));
        Ok(())
    }

    /// Returns the first piece of runnable code that the validated ops add or modify.
    pub fn find_new_code(&self) -> Option<NewCode<'a>> {
        let &(path, (plugin_id, _)) = self.written_code.iter().find(|(_, code)| !self.existing_code.contains(code))?;
        Some(NewCode { path, plugin_id })
    }
}

/// Returns true if `after` has runnable code that `before` lacks.
pub fn has_new_code(config: &Config, before: &Note, after: &Note) -> bool {
    let existing_code: FxHashSet<_> = config.find_runnable_code(before.format, before.text()).into_iter().collect();
    config.find_runnable_code(after.format, after.text()).iter().any(|code| !existing_code.contains(code))
}

fn validate_canvas(path: &str, before: &str, after: &str) -> Result<()> {
    match canvas::validate_json(after) {
        Err(error) if canvas::validate_json(before).is_ok() => {
            Err(ErrorCode::InvalidArgument.with_message(format!("{path} would not be a valid canvas: {error}.")))
        }
        _ => Ok(()),
    }
}

fn validate_base(text: &str) -> Result<()> {
    let yaml = text.trim_start_matches('\u{feff}');
    Base::parse(yaml, Span::new(0, yaml.len()))
        .map_err(|error| CallError { code: ErrorCode::InvalidArgument, ..error })?;
    Ok(())
}
