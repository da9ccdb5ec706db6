//! Any bytes give an error, or a series whose every value has its row.

#![no_main]

use garchkit_series_table::{Request, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (column, prices) in [(None, false), (Some("2"), true)] {
        let request = Request {
            column,
            prices,
            ..Request::default()
        };
        let Ok(series) = read(bytes, &request) else {
            continue;
        };
        let prepared = series.prepared;
        assert_eq!(prepared.values.len(), prepared.rows.len());
        assert!(prices || prepared.values.iter().all(|value| value.is_finite()));
        if let Some((_, labels)) = series.index {
            assert!(prepared.rows.iter().all(|&row| row < labels.len()));
        }
    }
});
