//! Keeps the definitions of footnotes (`[^1]: text`) and of reference links (`[r]: url`) with their references when text
//! is replaced, or moved to another note.

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::splice::Splice;
use super::{Format, Note};
use crate::text::fold::normalize_key;
use crate::text::{Span, find_containing_span, find_line_start, find_next_line};

/// Represents the label of a reference or a definition.
struct Label {
    /// The key is case-folded. A footnote's key starts with `^`.
    key: String,
    /// The span excludes the brackets and the caret.
    span: Span,
    /// Whether the label is also the link's text, as in `[r]`.
    is_link_text: bool,
}

impl Label {
    fn new(text: &str, prefix: &str, span: Span) -> Label {
        let words: Vec<&str> = text[span].split_whitespace().collect();
        Label { key: format!("{prefix}{}", normalize_key(&words.join(" "))), span, is_link_text: false }
    }
}

/// Holds a note's definitions and references, each in document order.
pub struct Definitions<'a> {
    text: &'a str,
    labels: Vec<Label>,
    /// Each span covers the lines of the definition at the same index of `labels`.
    lines: Vec<Span>,
    references: Vec<Label>,
    indices_by_key: FxHashMap<String, Vec<usize>>,
}

/// Classifies the definitions for moving a range out of its note. Each list holds whole lines in document order.
#[derive(Default)]
pub struct DefinitionPartition {
    /// These are inside the range and referenced by the remaining text.
    pub retained: Vec<Span>,
    /// This is the subset of `retained` that the range does not reference.
    pub excluded: Vec<Span>,
    /// These are outside the range and referenced by it.
    pub imported: Vec<Span>,
    /// This is the subset of `imported` that the remaining text does not reference.
    pub orphaned: Vec<Span>,
}

impl<'a> Definitions<'a> {
    pub fn new(note: &'a Note) -> Self {
        let (text, structure) = (note.text(), note.parse_structure());
        let (mut definitions, mut references) = parse_reference_links(note);
        let footnotes = structure.footnote_definitions.iter();
        definitions.extend(footnotes.map(|footnote| (Label::new(text, "^", footnote.label), footnote.span)));
        references.extend(structure.footnote_references.iter().map(|footnote| Label::new(text, "^", footnote.label)));
        references.sort_by_key(|label| label.span);
        definitions.sort_by_key(|(_, span)| *span);
        definitions.dedup_by(|(_, nested), (_, outer)| outer.contains(nested.start()));
        let to_lines =
            |span: Span| Span::new(find_line_start(text, span.start()), find_next_line(text, span.trimmed(text).end()));
        let (labels, lines): (Vec<Label>, _) =
            definitions.into_iter().map(|(label, span)| (label, to_lines(span))).unzip();
        let mut indices_by_key = FxHashMap::<_, Vec<usize>>::default();
        for (index, label) in labels.iter().enumerate() {
            indices_by_key.entry(label.key.clone()).or_default().push(index);
        }
        Definitions { text, labels, lines, references, indices_by_key }
    }

    /// Returns the labels of the definitions, and of all references except bracketed text that has no definition.
    fn list_labels(&self) -> impl Iterator<Item = &Label> {
        let is_reference = |label: &&Label| label.key.starts_with('^') || self.indices_by_key.contains_key(&label.key);
        self.labels.iter().chain(self.references.iter().filter(is_reference))
    }

    /// Returns the references that are not inside a definition.
    fn list_root_references(&self) -> impl Iterator<Item = &Label> {
        self.references.iter().filter(|label| find_containing_span(&self.lines, label.span.start()).is_none())
    }

    /// Returns, for each definition, whether one of `roots` references it directly or through other definitions.
    fn mark_reachable<'l>(&'l self, roots: impl Iterator<Item = &'l Label>) -> Vec<bool> {
        let (mut pending, mut visited) = (Vec::from_iter(roots), FxHashSet::default());
        let mut is_reachable = vec![false; self.lines.len()];
        while let Some(Label { key, .. }) = pending.pop() {
            for &index in self.indices_by_key.get(key).filter(|_| visited.insert(key)).into_iter().flatten() {
                is_reachable[index] = true;
                let lines = self.lines[index];
                let first = self.references.partition_point(|label| label.span.start() < lines.start());
                pending.extend(self.references[first..].iter().take_while(|label| lines.covers(label.span)));
            }
        }
        is_reachable
    }

    /// Partitions the definitions for moving `range` to another note. An unreferenced definition stays with its side.
    pub fn partition(&self, range: Span) -> DefinitionPartition {
        let is_referenced = self.mark_reachable(self.list_root_references());
        let [is_used_inside, is_used_outside] = [true, false].map(|is_inside| {
            let unreferenced = self.labels.iter().enumerate().filter(|(index, _)| !is_referenced[*index]);
            let roots = self.list_root_references().chain(unreferenced.map(|(_, label)| label));
            self.mark_reachable(roots.filter(|label| range.covers(label.span) == is_inside))
        });
        let mut partition = DefinitionPartition::default();
        for (index, &lines) in self.lines.iter().enumerate() {
            if range.covers(lines) && is_used_outside[index] {
                partition.retained.push(lines);
                partition.excluded.extend((!is_used_inside[index]).then_some(lines));
            } else if !range.contains(lines.start()) && !lines.contains(range.start()) && is_used_inside[index] {
                partition.imported.push(lines);
                partition.orphaned.extend((!is_used_outside[index]).then_some(lines));
            }
        }
        partition
    }

    /// Returns the definitions in `range` that are still referenced, and not redefined, once `replacement` replaces it.
    pub fn find_surviving(&self, range: Span, replacement: &str) -> Vec<Span> {
        if !self.lines.iter().any(|lines| range.covers(*lines)) {
            return Vec::new();
        }
        let replacement = Note::parse(Format::Markdown, format!("\n{replacement}"));
        let replacement = Definitions::new(&replacement);
        let outside = self.references.iter().filter(|label| !range.covers(label.span));
        let is_reachable = self.mark_reachable(outside.chain(&replacement.references));
        let is_retained = |&index: &usize| {
            is_reachable[index]
                && range.covers(self.lines[index])
                && !replacement.indices_by_key.contains_key(&self.labels[index].key)
        };
        (0..self.lines.len()).filter(is_retained).map(|index| self.lines[index]).collect()
    }

    /// Returns the splices that rename each label that `destination` also uses to an unused number. Only the labels
    /// within `ranges`, which are sorted, are renamed.
    pub fn rename_conflicting_labels(&self, ranges: &[Span], destination: &Definitions) -> Vec<Splice> {
        let reserved: FxHashSet<&str> = destination.list_labels().map(|label| &*label.key).collect();
        let labels = Vec::from_iter(
            self.list_labels().filter(|label| find_containing_span(ranges, label.span.start()).is_some()),
        );
        let keys = labels.iter().map(|label| &*label.key).chain(reserved.iter().copied());
        let used: FxHashSet<&str> = keys.map(|key| key.trim_start_matches('^')).collect();
        let mut unused = (1usize..).map(|number| number.to_string()).filter(|number| !used.contains(&**number));
        let mut new_labels = FxHashMap::default();
        let rename = |label: &Label| {
            let new_label = new_labels.entry(label.key.clone()).or_insert_with(|| unused.next()).as_ref()?;
            Some(if !label.is_link_text {
                Splice::new(label.span, new_label)
            } else if self.text[label.span.end()..].starts_with("][]") {
                Splice::new(Span::at(label.span.end() + 2), new_label)
            } else {
                Splice::new(Span::at(label.span.end()), format!("][{new_label}"))
            })
        };
        labels.iter().copied().filter(|label| reserved.contains(&*label.key)).filter_map(rename).collect()
    }
}

/// Returns the link definitions of `note` with their spans, and its link references, including undefined ones.
fn parse_reference_links(note: &Note) -> (Vec<(Label, Span)>, Vec<Label>) {
    let (text, body) = (note.text(), note.slice_searchable_text(note.body()));
    let accept_undefined = |_: BrokenLink| Some(("".into(), "".into()));
    let parser = Parser::new_with_broken_link_callback(body, Options::ENABLE_FOOTNOTES, Some(accept_undefined));
    let to_span = |range: std::ops::Range<usize>| Span::from(range).shifted(note.body().start());
    let definitions = parser.reference_definitions().iter().filter_map(|(_, definition)| {
        let span = to_span(definition.span.clone());
        let label = text[span].split_once('[')?.1.split_once("]:")?.0;
        Some((Label::new(text, "", Span::from_slice(label, text)), span))
    });
    let definitions = definitions.collect();
    let references = parser.into_offset_iter().filter_map(|(event, range)| {
        let Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) = event else { return None };
        let is_link_text = match link_type {
            LinkType::Reference | LinkType::ReferenceUnknown => false,
            LinkType::Shortcut | LinkType::ShortcutUnknown | LinkType::Collapsed | LinkType::CollapsedUnknown => true,
            _ => return None,
        };
        let span = to_span(range);
        let is_wikilink = text[..span.start()].ends_with('[') && text[span.end()..].starts_with(']');
        let label = text[span].trim_end_matches("[]").strip_suffix(']')?.rsplit_once('[')?.1;
        (!is_wikilink && !label.starts_with('^'))
            .then(|| Label { is_link_text, ..Label::new(text, "", Span::from_slice(label, text)) })
    });
    (definitions, references.collect())
}
