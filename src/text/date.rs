//! Parses dates in common spellings.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DateError {
    NotADate,
    /// The day does not exist, as in 30 February.
    Impossible,
    /// The order of day and month is unknown, as in `01/02/2027`.
    Ambiguous,
}

impl DateError {
    pub fn format_message(&self, text: &str) -> String {
        let cause = match self {
            DateError::NotADate => "is not a date",
            DateError::Impossible => "is not a day of the calendar",
            DateError::Ambiguous => "could be day-first or month-first",
        };
        format!("\"{}\" {cause}. Write it as YYYY-MM-DD.", super::truncate_with_ellipsis(text, 60))
    }
}

/// Parses `2027-02-09`, `2027/2/9`, `9.2.2027`, `13/02/2027`, `9 Feb 2027`, `February 9th, 2027` and `[[2027-02-09]]`.
/// A time after the date is ignored.
pub fn parse_date(text: &str) -> Result<NaiveDate, DateError> {
    let text = text.trim().trim_start_matches("[[").trim_end_matches("]]");
    if text.len() > 48 {
        return Err(DateError::NotADate);
    }
    let day_part = match text.find(':') {
        Some(colon) => text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(['T', ' ']),
        None => text,
    };
    let mut parts = day_part.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|part| !part.is_empty());
    let (Some(first), Some(second), Some(third), None) = (parts.next(), parts.next(), parts.next(), parts.next())
    else {
        return Err(DateError::NotADate);
    };
    let (year, month, day) = match (parse_number(first), parse_number(second), parse_number(third)) {
        (Some(year), Some(month), Some(day)) if first.len() == 4 => (year, month, day),
        (_, _, None) => return Err(DateError::NotADate),
        _ if third.len() != 4 => return Err(DateError::NotADate),
        (Some(day), None, Some(year)) => (year, parse_month(second)?, day),
        (None, Some(day), Some(year)) => (year, parse_month(first)?, day),
        (Some(day), Some(month), Some(year)) if day_part.contains('.') || day > 12 || day == month => {
            (year, month, day)
        }
        (Some(month), Some(day), Some(year)) if day > 12 => (year, month, day),
        (Some(_), Some(_), _) => return Err(DateError::Ambiguous),
        _ => return Err(DateError::NotADate),
    };
    NaiveDate::from_ymd_opt(year as i32, month, day).ok_or(DateError::Impossible)
}

/// Parses the date at the start of `text`, in a form of [`parse_date`] or as `20270209`. Other text may follow.
pub fn parse_leading_date(text: &str) -> Result<NaiveDate, DateError> {
    let text = &text[..super::floor_boundary(text, 48)];
    let is_separator = |character: char| !character.is_alphanumeric() || matches!(character, '年' | '月' | '日');
    let mut parts = text.split(is_separator).filter(|part| !part.is_empty());
    let first = parts.next().filter(|part| text.starts_with(part)).ok_or(DateError::NotADate)?;
    if first.len() >= 8 && first.starts_with(|character: char| character.is_ascii_digit()) {
        return find_date(first).ok_or(DateError::NotADate);
    }
    // The third part is a day or a year, which `T` and a time may follow.
    let third = parts.nth(1).ok_or(DateError::NotADate)?;
    let end = super::Span::from_slice(third, text).start() + third.bytes().take_while(u8::is_ascii_digit).count();
    parse_date(&text[..end].replace(['_', '\u{a0}'], " "))
}

fn parse_number(part: &str) -> Option<u32> {
    ["st", "nd", "rd", "th"].iter().find_map(|suffix| part.strip_suffix(suffix)).unwrap_or(part).parse().ok()
}

fn parse_month(name: &str) -> Result<u32, DateError> {
    const MONTHS: [&str; 12] = [
        "january januar",
        "february februar",
        "march marz",
        "april",
        "may mai",
        "june juni",
        "july juli",
        "august",
        "september",
        "october oktober",
        "november",
        "december dezember",
    ];
    let name = super::fold::fold(name);
    let matches_name = |names: &&str| name.len() >= 3 && names.split(' ').any(|month| month.starts_with(&name));
    MONTHS.iter().position(matches_name).map(|index| index as u32 + 1).ok_or(DateError::NotADate)
}

/// Parses exactly `YYYY-MM-DD`.
pub fn parse_iso_date(text: &str) -> Option<NaiveDate> {
    let has_iso_shape = text.len() == 10
        && text
            .bytes()
            .enumerate()
            .all(|(index, byte)| if index == 4 || index == 7 { byte == b'-' } else { byte.is_ascii_digit() });
    if !has_iso_shape {
        return None;
    }
    NaiveDate::from_ymd_opt(text[..4].parse().ok()?, text[5..7].parse().ok()?, text[8..].parse().ok()?)
}

/// Parses an ISO date and time, as Obsidian stores them. A time zone is ignored.
pub fn parse_iso_date_time(text: &str) -> Option<NaiveDateTime> {
    let date = parse_iso_date(text.get(..10)?)?;
    let time = text[10..].strip_prefix(['T', ' '])?.split(['Z', '+', '-']).next()?;
    time.parse::<NaiveTime>().ok().map(|time| date.and_time(time))
}

/// Returns the first date in `text`: `2027-02-09` with any one separator, `20270209` or `09.02.2027`.
pub fn find_date(text: &str) -> Option<NaiveDate> {
    let bytes = text.as_bytes();
    let is_digit_at = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_digit);
    (0..bytes.len()).filter(|&index| is_digit_at(index) && (index == 0 || !is_digit_at(index - 1))).find_map(|index| {
        let digit_count = (index..).take_while(|&next| is_digit_at(next)).count();
        if matches!(digit_count, 8 | 12 | 14) && matches!(&text[index..index + 2], "19" | "20") {
            return NaiveDate::parse_from_str(&text[index..index + 8], "%Y%m%d").ok();
        }
        let candidate =
            text.get(index..index + 10).filter(|_| matches!(digit_count, 2 | 4) && !is_digit_at(index + 10))?;
        parse_date(&candidate.replace('_', "-")).ok()
    })
}
