//! Compares the parser's tags with those that Obsidian recorded for the same texts, and lists the disagreements.
//! Exits with 1 if fewer than `MIN_AGREEMENT_COUNT` texts agree.
//!
//!     cargo run --example check_tags -- obsidian-tags.jsonl
//!
//! Each line of the file holds a `text` and its `tags`.

use std::error::Error;
use std::process::ExitCode;

use serde::Deserialize;
use vaultwright::note::{Format, Note};

const MIN_AGREEMENT_COUNT: usize = 520;

#[derive(Deserialize)]
struct Record {
    text: String,
    tags: Vec<String>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: check_tags <obsidian-tags.jsonl>")?;
    let contents = std::fs::read_to_string(path)?;
    let mut agreement_count = 0;
    for (index, line) in contents.lines().enumerate() {
        let Record { text, tags: expected } = serde_json::from_str(line)?;
        let note = Note::parse(Format::Markdown, text.clone());
        let actual: Vec<&str> = note.tags.iter().map(|tag| &*tag.name).collect();
        if actual == expected {
            agreement_count += 1;
        } else {
            println!("line {}: {text:?}: expected {expected:?}, found {actual:?}", index + 1);
        }
    }
    println!("{agreement_count} of {} texts agree; the minimum is {MIN_AGREEMENT_COUNT}", contents.lines().count());
    Ok(if agreement_count >= MIN_AGREEMENT_COUNT { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
