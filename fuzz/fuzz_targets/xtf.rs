//! Any bytes give an error or a swath whose every pixel can be read and placed.

#![no_main]

use std::io::Cursor;

use garchkit_anomaly::Raster;
use garchkit_imagery::xtf::Swath;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for channel_pair in 0..2 {
        let Ok(swath) = Swath::new(Cursor::new(bytes), channel_pair) else {
            continue;
        };
        let (rows, columns) = swath.size();
        assert!(rows > 0 && columns > 0);
        let mut whole = vec![0.0; columns];
        let mut part = vec![0.0; columns / 2];
        for row in 0..rows {
            swath.read_row(row, 0, &mut whole).unwrap();
            swath.read_row(row, columns / 4, &mut part).unwrap();
            let mut pairs = part.iter().zip(&whole[columns / 4..]);
            assert!(pairs.all(|(part, whole)| part.to_bits() == whole.to_bits()));
            let position = swath.position(0.5, row as f64 + 0.5);
            assert!(position.range_m.is_none_or(f64::is_finite));
        }
    }
});
