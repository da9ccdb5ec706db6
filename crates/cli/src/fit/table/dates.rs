//! Which way time runs down a column of dates.

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

/// The places of the year, month and day in the usual ways to write a date.
const FIELD_ORDERS: [[usize; 3]; 3] = [[0, 1, 2], [2, 1, 0], [2, 0, 1]];

/// Whether the cells are dates that fall under some reading, and rise under none.
pub fn run_backwards<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let dates: Vec<Vec<u32>> = cells
        .map(fields)
        .filter(|fields| fields.len() >= 3)
        .collect();
    let readings: Vec<Vec<Vec<u32>>> = (FIELD_ORDERS.iter())
        .filter_map(|order| dates.iter().map(|fields| sort_key(fields, order)).collect())
        .collect();
    readings.iter().any(|keys| keys.iter().rev().is_sorted())
        && !readings.iter().any(|keys| keys.is_sorted())
}

/// The numbers in a cell, with an English month's name as its number, and 20240131 as three.
fn fields(cell: &str) -> Vec<u32> {
    let month = |word: &str| {
        let start = word.get(..3)?;
        (1..)
            .zip(MONTHS)
            .find_map(|(number, name)| name.eq_ignore_ascii_case(start).then_some(number))
    };
    let words = cell.split(|c: char| !c.is_alphanumeric() || c == 'T');
    let fields: Vec<u32> = words
        .filter_map(|word| word.parse().ok().or_else(|| month(word)))
        .collect();
    match fields[..] {
        [date @ 10_000_000..30_000_000] => vec![date / 10_000, date / 100 % 100, date % 100],
        _ => fields,
    }
}

/// The year, month, day and time of day; `None` if that is no date.
fn sort_key(fields: &[u32], order: &[usize; 3]) -> Option<Vec<u32>> {
    let date = order.map(|place| fields[place]);
    ((1..=12).contains(&date[1]) && (1..=31).contains(&date[2]))
        .then(|| [&date, &fields[3..]].concat())
}
