//! A reference parser that follows the rules of the Decks plugin and shares no code with the writer. Where the rules
//! are ambiguous, it uses the interpretation that corrupts the card.

#[derive(Debug, Default)]
pub struct DecksCard {
    pub front: String,
    pub back: String,
    /// True if part of the back was parsed as the card's notes or as a token.
    pub has_notes: bool,
    /// The cloze deletions. If there are any, each generates a card that replaces the basic card.
    pub clozes: Vec<String>,
    /// True if the body is a table or an image occlusion, which generate separate cards.
    pub is_multi_card: bool,
}

/// Returns true if `character` is whitespace in JavaScript.
fn is_space(character: char) -> bool {
    character == '\u{feff}' || (character.is_whitespace() && character != '\u{85}')
}

fn is_rule(line: &str) -> bool {
    let line = line.trim_matches(is_space);
    line.len() >= 3 && ["-", "*", "_"].iter().any(|marker| line == marker.repeat(line.len()))
}

fn strip_tags(heading: &str) -> String {
    let strip_tag = |word: &str| {
        let Some(rest) = word.strip_prefix('#') else { return word.to_owned() };
        let tag: String =
            rest.chars().take_while(|&character| character.is_alphanumeric() || "_-/".contains(character)).collect();
        if tag.chars().all(|character| character.is_ascii_digit()) {
            word.to_owned()
        } else {
            rest[tag.len()..].to_owned()
        }
    };
    heading.split(is_space).map(strip_tag).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn strip_inline_code(line: &str) -> String {
    let chars: Vec<char> = line.chars().collect();
    let runs: Vec<&[char]> = chars.chunk_by(|a, b| (*a == '`') == (*b == '`')).collect();
    let (mut output, mut index) = (String::new(), 0);
    while index < runs.len() {
        match runs[index + 1..].iter().position(|run| run[0] == '`' && *run == runs[index]) {
            Some(inner_run_count) => (output, index) = (output + "code", index + inner_run_count + 2),
            None => (output, index) = (output + &String::from_iter(runs[index]), index + 1),
        }
    }
    output
}

fn parse_clozes(line: &str) -> Vec<String> {
    let line = strip_inline_code(line);
    let parts: Vec<&str> = line.split("==").collect();
    parts[..parts.len() - 1].iter().skip(1).step_by(2).map(|&cloze| cloze.to_owned()).collect()
}

fn parse_card(heading: &str, body: &[&str]) -> Option<DecksCard> {
    let content: Vec<&str> =
        body.iter().map(|line| line.trim_matches(is_space)).filter(|line| !line.is_empty() && !is_rule(line)).collect();
    let back = body.join("\n").trim_matches(is_space).to_owned();
    let is_occlusion = |line: &&str| line.starts_with(['`', '~']) && line.contains("decks-occlusion");
    (!content.is_empty()).then(|| DecksCard {
        front: strip_tags(heading),
        has_notes: back.lines().any(is_rule) || back.contains("%%") || heading.contains("%%"),
        clozes: back.lines().flat_map(parse_clozes).collect(),
        is_multi_card: content.iter().all(|line| line.starts_with('|')) || content.iter().any(is_occlusion),
        back,
    })
}

pub fn parse_deck(deck: &str) -> Vec<DecksCard> {
    let body = deck.strip_prefix("---\n").and_then(|rest| rest.split_once("---\n")).map_or(deck, |(_, body)| body);
    let (mut sections, mut in_fence) = (vec![(0, "", Vec::new())], false);
    for line in body.split('\n') {
        in_fence ^= ["```", "~~~"].iter().any(|fence| line.trim_matches(is_space).starts_with(fence));
        let level = line.bytes().take_while(|&byte| byte == b'#').count();
        if !in_fence && (1..=6).contains(&level) && line[level..].starts_with(is_space) {
            sections.push((level, &line[level..], Vec::new()));
        } else {
            sections.last_mut().unwrap().2.push(line);
        }
    }
    sections
        .iter()
        .filter(|(level, ..)| *level == 2)
        .filter_map(|(_, heading, body)| parse_card(heading, body))
        .collect()
}
