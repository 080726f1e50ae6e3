//! Text analysis that indexing and queries share: tokenization, language detection, stop words and stemming.

pub(super) mod language;
pub(super) mod tokenizer;
