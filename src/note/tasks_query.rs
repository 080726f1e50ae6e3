//! The JavaScript in a query of the Tasks plugin: `by function` instructions, and expressions in `{{…}}` placeholders.

use xxhash_rust::xxh3::xxh3_64;

use super::frontmatter::{Frontmatter, format_value};

/// Returns each instruction of `query` that runs JavaScript, or could once its placeholders are expanded.
/// `frontmatter` is that of the note that contains the query.
pub(super) fn find_scripts(query: &str, frontmatter: &Frontmatter) -> Vec<String> {
    split_instructions(query).into_iter().filter_map(|instruction| extract_script(instruction, frontmatter)).collect()
}

/// A line that ends in exactly one backslash continues on the next line.
fn split_instructions(query: &str) -> Vec<String> {
    let (mut instructions, mut current) = (Vec::new(), String::new());
    for line in query.lines().chain([""]).map(str::trim_start) {
        match line.strip_suffix('\\').filter(|head| !head.ends_with('\\')) {
            Some(head) => current.extend([head.trim_end(), " "]),
            None => instructions.push(std::mem::take(&mut current) + line),
        }
    }
    instructions
}

/// The result includes a hash of each property that the instruction inserts, since that value is part of the script.
fn extract_script(instruction: String, frontmatter: &Frontmatter) -> Option<String> {
    let lowercase = instruction.to_lowercase();
    let head = lowercase.split("{{").next().unwrap_or_default();
    // Within the operand of a text filter outside a Boolean group, one line of text cannot start an instruction.
    let is_in_operand = head.contains(" include") && !head.contains(['(', '[', '{', '"']);
    let mut is_script = lowercase.contains("by function") && !lowercase.starts_with('#');
    let mut value_hashes = String::new();
    for placeholder in instruction.split("{{").skip(1) {
        let expression = placeholder.split("}}").next().unwrap_or_default().trim();
        if let Some(name) = parse_property_name(expression) {
            let value = frontmatter.get(name).map(format_value).unwrap_or_default();
            is_script |= !is_in_operand || value.contains(['\n', '{']);
            value_hashes += &format!(" {:x}", xxh3_64(value.as_bytes()));
        } else {
            let is_member_of = |object| expression.strip_prefix(object).is_some_and(is_identifier);
            is_script |= !(is_member_of("preset.") || (is_in_operand && is_member_of("query.file.")));
        }
    }
    is_script.then(|| instruction + &value_hashes)
}

fn is_identifier(text: &str) -> bool {
    text.chars().all(|character| character.is_alphanumeric() || character == '_')
}

/// Returns `name` if `expression` is exactly `query.file.property('name')`, with either kind of quotes.
fn parse_property_name(expression: &str) -> Option<&str> {
    let argument = expression.strip_prefix("query.file.property(")?.strip_suffix(')')?;
    let name = ['\'', '"'].into_iter().find_map(|quote| argument.strip_prefix(quote)?.strip_suffix(quote))?;
    (!name.contains(['\'', '"', '\\'])).then_some(name)
}
