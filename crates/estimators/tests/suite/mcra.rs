//! MCRA against its direct form.

use garchkit_estimators::parts::noise::mcra;

use crate::trackers::{assert_matches, three_bin_mean};

#[test]
fn mcra_matches_its_direct_form() {
    for (hop, window_frames) in [(128, 125), (64, 250)] {
        let [alpha_s, alpha_p, alpha_d] =
            [0.8, 0.2, 0.95].map(|rate: f64| rate.powf(hop as f64 / 128.0));
        assert_matches(&mcra::PART, hop, |start, powers| {
            let mut variances = vec![vec![0.0; 257]; powers.len()];
            for (bin, &start) in start.iter().enumerate() {
                let [mut smoothed, mut minimum, mut temporary, mut variance] = [start; 4];
                let mut presence = 0.0;
                for (frame, power) in powers.iter().enumerate() {
                    smoothed = alpha_s * smoothed + (1.0 - alpha_s) * three_bin_mean(power, bin);
                    (minimum, temporary) = (minimum.min(smoothed), temporary.min(smoothed));
                    presence =
                        alpha_p * presence + (1.0 - alpha_p) * f64::from(smoothed / minimum > 5.0);
                    let retention = alpha_d + (1.0 - alpha_d) * presence;
                    variance = retention * variance + (1.0 - retention) * power[bin];
                    variances[frame][bin] = variance;
                    if (frame + 1) % window_frames == 0 {
                        (minimum, temporary) = (temporary, smoothed);
                    }
                }
            }
            variances
        });
    }
}
