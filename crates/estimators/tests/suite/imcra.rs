//! IMCRA against its direct form.

use garchkit_estimators::parts::noise::imcra;

use crate::trackers::{assert_matches, three_bin_mean};

/// The least of `history` in the sub-window under way and the eight before it. `history[0]` is the
/// value before the first frame, and each sub-window includes the value that ended the one before.
fn windowed_minimum(history: &[f64], sub_window_frames: usize) -> f64 {
    let whole_sub_windows = (history.len() - 2) / sub_window_frames;
    let window = &history[whole_sub_windows.saturating_sub(8) * sub_window_frames..];
    window.iter().copied().fold(f64::INFINITY, f64::min)
}

#[test]
fn imcra_matches_its_direct_form() {
    for (hop, sub_window_frames) in [(128, 15), (224, 9)] {
        let [alpha_s, alpha_d, alpha] =
            [0.9, 0.85, 0.95].map(|rate: f64| rate.powf(hop as f64 / 128.0));
        // Extends a history of S, and returns S and Bmin·Smin.
        let smooth = |history: &mut Vec<f64>, power: Option<f64>| {
            let last = history[history.len() - 1];
            let smoothed = alpha_s * last + (1.0 - alpha_s) * power.unwrap_or(last);
            history.push(smoothed);
            (
                smoothed,
                1.66 * windowed_minimum(history, sub_window_frames),
            )
        };
        assert_matches(&imcra::PART, hop, |start, powers| {
            let mut first: Vec<Vec<f64>> = start.iter().map(|&power| vec![power]).collect();
            let mut second = first.clone();
            let mut average: Vec<f64> = start.iter().map(|variance| variance / 1.47).collect();
            let mut last_snr = [0.0; 257];
            let step = |power: &Vec<f64>| {
                let (mut smoothed, mut indicator, mut kept) = ([0.0; 257], [0.0; 257], [0.0; 257]);
                for bin in 0..257 {
                    let floor;
                    (smoothed[bin], floor) =
                        smooth(&mut first[bin], Some(three_bin_mean(power, bin)));
                    indicator[bin] =
                        f64::from(power[bin] / floor < 4.6 && smoothed[bin] / floor < 1.67);
                    kept[bin] = indicator[bin] * power[bin];
                }
                for bin in 0..257 {
                    let weight = three_bin_mean(&indicator, bin);
                    let quiet_mean = (weight > 0.0).then(|| three_bin_mean(&kept, bin) / weight);
                    let (_, floor) = smooth(&mut second[bin], quiet_mean);
                    let absence = match (power[bin] / floor, smoothed[bin] / floor < 1.67) {
                        (..=1.0, true) => 1.0,
                        (ratio @ ..3.0, true) => (3.0 - ratio) / (3.0 - 1.0),
                        _ => 0.0,
                    };
                    let gamma = power[bin] / (1.47 * average[bin]);
                    let xi = (alpha * last_snr[bin] + (1.0 - alpha) * (gamma - 1.0).max(0.0))
                        .max(10_f64.powf(-1.8));
                    let v = gamma * xi / (1.0 + xi);
                    last_snr[bin] = (xi / (1.0 + xi) * (0.5 * xsf::exp1(v)).exp()).powi(2) * gamma;
                    let presence = if absence == 1.0 {
                        0.0
                    } else {
                        1.0 / (1.0 + absence / (1.0 - absence) * (1.0 + xi) * (-v).exp())
                    };
                    let retention = alpha_d + (1.0 - alpha_d) * presence;
                    average[bin] = retention * average[bin] + (1.0 - retention) * power[bin];
                }
                average.iter().map(|average| 1.47 * average).collect()
            };
            powers.iter().map(step).collect()
        });
    }
}
