//! Expands the embeds in a note's text, and delimits each with markers.

use crate::access::VaultView;
use crate::access::interrupt::Result;
use crate::limits::{MAX_EMBED_BYTES, MAX_EMBED_DEPTH};
use crate::note::link::{Link, LinkContext};
use crate::text::Span;
use crate::vault::{File, FileId};

/// Returns the text of `file` at `span`, with each embedded note inserted after its link.
pub fn expand_embeds<'a>(view: VaultView<'a>, file: &'a File, span: Span) -> Result<String> {
    let mut output = String::new();
    append_expanded_text(view, file, span, &mut Vec::new(), &mut output)?;
    Ok(output)
}

/// Appends the expanded `span` to `output`. `stack` holds the spans that are being expanded, for cycle detection.
fn append_expanded_text<'a>(
    view: VaultView<'a>,
    file: &'a File,
    span: Span,
    stack: &mut Vec<(FileId, Span)>,
    output: &mut String,
) -> Result<()> {
    let note = view.load_note(file)?;
    let mut cursor = span.start();
    // An embed of a whole note excludes the frontmatter, so the stack entry must exclude it too.
    stack.push((file.id, Span::new(span.start().max(note.body().start()), span.end())));
    let find_link_index = |offset| note.links.partition_point(|link| link.span.start() < offset);
    let links = &note.links[find_link_index(span.start())..find_link_index(span.end())];
    for link in links.iter().filter(|link| link.embed && link.context == LinkContext::Body && span.covers(link.span)) {
        let Some(target) = view.resolve_link(link, file) else { continue };
        if !target.is_markdown() || link.span.end() < cursor {
            continue;
        }
        output.push_str(&note.text()[cursor..link.span.end()]);
        cursor = link.span.end();
        let label = format!("{}{}", target.path, link.anchor().map_or(String::new(), |anchor| format!("#{anchor}")));
        let skip_reason = match find_embedded_span(view, target, link) {
            None => "it cannot be read, or has no such section",
            Some(target_span) if stack.contains(&(target.id, target_span)) => "it embeds itself",
            Some(_) if stack.len() > MAX_EMBED_DEPTH || output.len() > MAX_EMBED_BYTES => "there is too much already",
            Some(target_span) => {
                output.push_str(&format!("\n[EMBED of {label}]\n"));
                append_expanded_text(view, target, target_span, stack, output)?;
                if !output.ends_with('\n') {
                    output.push('\n');
                }
                output.push_str("[END OF EMBED]");
                continue;
            }
        };
        output.push_str(&format!("\n[EMBED of {label} left out: {skip_reason}]"));
    }
    stack.pop();
    output.push_str(&note.text()[cursor..span.end()]);
    Ok(())
}

/// Returns the span of `target` that `link` embeds, or `None` if the note is unreadable or the anchor is missing.
fn find_embedded_span<'a>(view: VaultView<'a>, target: &'a File, link: &Link) -> Option<Span> {
    let note = view.load_note(target).ok()?;
    match link.anchor() {
        Some(anchor) => Some(note.get_section_span(note.resolve_anchor(anchor)?)),
        None => Some(note.body()),
    }
}
