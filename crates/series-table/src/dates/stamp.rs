//! The fields of one date, before it is known which is the year.

use std::collections::HashMap;

use chrono::{FixedOffset, NaiveDate, NaiveTime, Timelike};

use crate::number::runs;

const CLOCKS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub fields: [u32; 3],
    pub len: usize,
    /// Whether the second field comes from a month's name.
    has_name: bool,
    pub seconds: Option<f64>,
}

impl Stamp {
    pub fn read(cell: &str, months: &HashMap<&str, u32>, has_hours: bool) -> Option<Self> {
        let (mut date, mut after, mut stamp) = (cell, "", Self::default());
        if let Some((before, _)) = cell.split_once(':') {
            date = before.trim_end_matches(|c: char| c.is_ascii_digit());
            let clock = &cell[date.len()..];
            let formats = &CLOCKS[if clock.contains(['m', 'M']) { 0 } else { 2 }..];
            let parse = |format: &&str| NaiveTime::parse_and_remainder(clock, format).ok();
            let (time, rest) = formats.iter().find_map(parse)?;
            let (rest, zone) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
            let offset = zone.parse().map_or(0, |z: FixedOffset| z.local_minus_utc());
            let seconds = f64::from(time.num_seconds_from_midnight()) - f64::from(offset);
            (after, stamp.seconds) = (rest, Some(seconds + 1e-9 * f64::from(time.nanosecond())));
        }
        let digits = runs(date, char::is_numeric).chain(runs(after, char::is_numeric));
        let mut fields: Vec<u32> = digits.map(|run| run.parse().ok()).collect::<Option<_>>()?;
        if let [day @ 1_000_000..32_000_000] = fields[..]
            && (1900..2100).contains(&(day % 10_000))
        {
            fields = vec![day / 1_000_000, day / 10_000 % 100, day % 10_000];
        } else if let [day @ 16_000_000..22_000_000, ..] = fields[..] {
            fields.splice(..1, [day / 10_000, day / 100 % 100, day % 100]);
        } else if let [month @ 160_000..220_000] = fields[..] {
            fields = vec![month / 100, Some(month % 100).filter(|&m| m <= 12)?];
        }
        let names = runs(date, char::is_alphabetic).filter_map(|word| months.get(word));
        if let (1 | 2, Some(&month)) = (fields.len(), names.last()) {
            fields.insert(1, month);
            stamp.has_name = true;
        }
        stamp.len = fields.len().min(3);
        stamp.fields[..stamp.len].copy_from_slice(&fields[..stamp.len]);
        for (&field, unit) in fields[stamp.len..].iter().zip([3600, 60, 1, 0]) {
            let field = Some(field).filter(|_| has_hours && field < 60 && unit > 0)?;
            *stamp.seconds.get_or_insert(0.0) += f64::from(field * unit);
        }
        (stamp.len > 0 || stamp.seconds.is_some()).then_some(stamp)
    }
}

/// The seconds since 1970 of the stamps with `len` fields, given the places of year, month and day.
pub fn times(stamps: &[Option<Stamp>], len: usize, order: [usize; 3]) -> Vec<f64> {
    let is_read = |stamp: &Stamp| stamp.len == len && (!stamp.has_name || order[1] == 1);
    // Years of two digits begin after the longest stretch that has none.
    let mut is_used = [false; 100];
    for stamp in stamps.iter().flatten() {
        is_used[stamp.fields[order[0]] as usize % 100] |= is_read(stamp);
    }
    let gap_before = |year: &usize| (1..100).position(|back| is_used[(year + 100 - back) % 100]);
    let first_year = (0..100).max_by_key(gap_before).unwrap_or(0) as u32;
    let time = |stamp: Stamp| {
        let [year, month, day] = order.map(|place| stamp.fields[place]);
        let year = match year {
            0..100 if year >= first_year && first_year > 0 => 1900 + year,
            0..100 => 2000 + year,
            _ => Some(year).filter(|year| len == 3 || (1600..2200).contains(year))?,
        };
        let date = match len {
            3 => NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)?,
            2 => NaiveDate::from_yo_opt(year as i32, month).filter(|_| month <= 53)?,
            _ => NaiveDate::default(),
        };
        let midnight = date.and_time(NaiveTime::MIN).and_utc().timestamp();
        Some(midnight as f64 + stamp.seconds.unwrap_or(0.0))
    };
    let times = stamps.iter().map(|at| at.filter(is_read).and_then(time));
    times.map(|time| time.unwrap_or(f64::NAN)).collect()
}
