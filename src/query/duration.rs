//! Implements durations with the arithmetic and formatting of Moment.js, which Obsidian uses.

use chrono::{Months, NaiveDateTime, TimeDelta};

const MILLIS_PER_DAY: f64 = 86_400_000.0;
/// The mean length of a Gregorian month.
const MILLIS_PER_MONTH: f64 = MILLIS_PER_DAY * 146_097.0 / 4_800.0;
/// Each entry holds a unit's symbol, name, length in months and length in milliseconds.
const UNITS: [(&str, &str, f64, f64); 8] = [
    ("y", "year", 12.0, 0.0),
    ("M", "month", 1.0, 0.0),
    ("w", "week", 0.0, 7.0 * MILLIS_PER_DAY),
    ("d", "day", 0.0, MILLIS_PER_DAY),
    ("h", "hour", 0.0, 3_600_000.0),
    ("m", "minute", 0.0, 60_000.0),
    ("s", "second", 0.0, 1_000.0),
    ("ms", "millisecond", 0.0, 1.0),
];

/// A duration. Months are stored separately because their length varies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Duration {
    pub months: f64,
    pub millis: f64,
}

impl Duration {
    fn from_unit(name: &str) -> Option<Duration> {
        let matches_name = |(symbol, unit_name, ..): &(&str, &str, f64, f64)| {
            *symbol == name || name.strip_suffix('s').unwrap_or(name).eq_ignore_ascii_case(unit_name)
        };
        UNITS.into_iter().find(matches_name).map(|(_, _, months, millis)| Duration { months, millis })
    }

    /// Parses a duration such as `1M`, `-2 weeks` or `1h 30m`.
    pub fn parse(text: &str) -> Option<Duration> {
        let mut remaining = text.trim();
        if remaining.is_empty() {
            return None;
        }
        let mut total = Duration::default();
        while !remaining.is_empty() {
            let (count, suffix) = remaining.split_at(remaining.find(char::is_alphabetic)?);
            let unit_length = suffix.find(|character: char| !character.is_alphabetic()).unwrap_or(suffix.len());
            let (unit, suffix) = suffix.split_at(unit_length);
            total = total.plus(Duration::from_unit(unit)?.times(count.trim().parse().ok()?));
            remaining = suffix.trim_start();
        }
        Some(total)
    }

    pub fn between(later: NaiveDateTime, earlier: NaiveDateTime) -> Duration {
        Duration { months: 0.0, millis: (later - earlier).num_milliseconds() as f64 }
    }

    pub fn plus(self, other: Duration) -> Duration {
        Duration { months: self.months + other.months, millis: self.millis + other.millis }
    }

    pub fn times(self, factor: f64) -> Duration {
        Duration { months: self.months * factor, millis: self.millis * factor }
    }

    pub fn total_millis(self) -> f64 {
        self.months * MILLIS_PER_MONTH + self.millis
    }

    /// Returns the duration in `unit`, such as `days`, or `None` if `unit` is unknown.
    pub fn convert_to_unit(self, unit: &str) -> Option<f64> {
        Some(self.total_millis() / Duration::from_unit(unit)?.total_millis())
    }

    pub fn is_whole_days(self) -> bool {
        self.millis % MILLIS_PER_DAY == 0.0
    }

    pub fn add_to_date(self, date_time: NaiveDateTime) -> Option<NaiveDateTime> {
        let months = Months::new(self.months.abs().round() as u32);
        let date_time =
            if self.months < 0.0 { date_time.checked_sub_months(months) } else { date_time.checked_add_months(months) };
        date_time?.checked_add_signed(TimeDelta::try_milliseconds(self.millis as i64)?)
    }

    pub fn humanize(self) -> String {
        let count_units = |unit| self.convert_to_unit(unit).unwrap_or(0.0).abs().round();
        let thresholds = [("second", 45.0), ("minute", 45.0), ("hour", 22.0), ("day", 26.0), ("month", 11.0)];
        match thresholds
            .into_iter()
            .find(|&(unit, threshold)| count_units(unit) < threshold)
            .map_or("year", |(unit, _)| unit)
        {
            "second" => "a few seconds".to_owned(),
            unit if count_units(unit) > 1.0 => format!("{} {unit}s", count_units(unit)),
            "hour" => "an hour".to_owned(),
            unit => format!("a {unit}"),
        }
    }
}
