//! The names of months, from the GNU C Library's locales.

use std::cmp::Reverse;
use std::collections::HashMap;

macro_rules! languages {
    ($($locale:ident)*) => { [$({
        use pure_rust_locales::$locale::LC_TIME::{ABMON, ALT_MON, MON};
        [ABMON, MON, ALT_MON.unwrap_or(MON)]
    }),*] };
}

/// The month that each word names, in the language that explains the most words.
pub fn named_by<'a>(counts: &HashMap<&'a str, usize>) -> HashMap<&'a str, u32> {
    // Dates hold few different words, so the rare ones of a column of text need no look.
    let mut words: Vec<&str> = counts.keys().copied().collect();
    words.retain(|word| word.chars().count() > 2);
    words.sort_by_key(|word| (Reverse(counts[word]), *word));
    words.truncate(64);
    let languages = languages! {
        en_US de_DE de_AT fr_FR es_ES pt_BR it_IT nl_NL sv_SE da_DK nb_NO fi_FI is_IS pl_PL cs_CZ
        sk_SK sl_SI hr_HR hu_HU ro_RO tr_TR el_GR ru_RU uk_UA bg_BG sr_RS lt_LT lv_LV et_EE ca_ES
        id_ID ms_MY he_IL ar_EG
    };
    let months_in = |lists: &[&[&str]; 3]| -> HashMap<&str, u32> {
        let names = lists.iter().flat_map(|list| (1..).zip(*list));
        let names: Vec<_> = names.map(|(at, name)| (at, name.to_lowercase())).collect();
        let month = |&word: &&'a str| Some((word, month(&word.to_lowercase(), &names)?));
        words.iter().filter_map(month).collect()
    };
    let readings = languages
        .iter()
        .filter(|_| !words.is_empty())
        .map(months_in);
    readings.rev().max_by_key(HashMap::len).unwrap_or_default()
}

/// The only month of which a word is the name, or else the start, or else a contraction (`Mrz`).
fn month(word: &str, names: &[(u32, String)]) -> Option<u32> {
    // A plain letter may stand for one with an accent, as in `aout`.
    let contracts = |name: &str, word: &str| {
        let mut rest = name.chars();
        let is_found = |c: char| rest.any(|own| own == c || (c.is_ascii() && !own.is_ascii()));
        name.chars().next() == word.chars().next() && word.chars().all(is_found)
    };
    let tests: [fn(&str, &str) -> bool; 3] = [str::eq, |name, w| name.starts_with(w), contracts];
    tests.iter().find_map(|test| {
        let mut matches = names.iter().filter(|(_, name)| test(name, word));
        let &(month, _) = matches.next()?;
        matches.all(|other| other.0 == month).then_some(month)
    })
}
