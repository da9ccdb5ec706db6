//! Which way time runs down a column of dates.

use super::number::is_number;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

const DATE_FIELDS: usize = 3;
/// The places of the year, month and day in the usual ways to write a date.
const FIELD_ORDERS: [[usize; DATE_FIELDS]; 3] = [[0, 1, 2], [2, 1, 0], [2, 0, 1]];

/// Whether the cells are dates that fall under some reading, and rise under none.
pub fn run_backwards<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let dates: Vec<Vec<u32>> = cells
        .map(fields)
        .filter(|fields| fields.len() >= DATE_FIELDS)
        .collect();
    let readings: Vec<Vec<Vec<u32>>> = (FIELD_ORDERS.iter())
        .filter_map(|order| dates.iter().map(|fields| sort_key(fields, order)).collect())
        .collect();
    // Days alone come first, since the hours of a 12-hour clock do not sort.
    [DATE_FIELDS, usize::MAX].into_iter().any(|field_count| {
        let cut = |key: &Vec<u32>| key[..key.len().min(field_count)].to_vec();
        readings
            .iter()
            .any(|keys| keys.iter().rev().map(cut).is_sorted())
            && !readings.iter().any(|keys| keys.iter().map(cut).is_sorted())
    })
}

/// The numbers in a cell, with an English month's name as its number, and 20240131 as three. A month
/// or a quarter gets a day.
fn fields(cell: &str) -> Vec<u32> {
    let month = |word: &str| {
        let start = word.get(..3)?;
        (1..)
            .zip(MONTHS)
            .find_map(|(number, name)| name.eq_ignore_ascii_case(start).then_some(number))
    };
    let words = cell.split(|c: char| !c.is_alphanumeric() || c == 'T' || c == 'Q');
    let fields: Vec<u32> = words
        .filter_map(|word| word.parse().ok().or_else(|| month(word)))
        .collect();
    match fields[..] {
        [date @ 10_000_000..30_000_000] => vec![date / 10_000, date / 100 % 100, date % 100],
        [year @ 1000..3000, month] | [month, year @ 1000..3000] if !is_number(cell) => {
            vec![year, month, 1]
        }
        _ => fields,
    }
}

/// The year, month, day and time of day; `None` if that is no date.
fn sort_key(fields: &[u32], order: &[usize; DATE_FIELDS]) -> Option<Vec<u32>> {
    let date = order.map(|place| fields[place]);
    ((1..=12).contains(&date[1]) && (1..=31).contains(&date[2]))
        .then(|| [&date, &fields[DATE_FIELDS..]].concat())
}
