//! Minimum statistics against its direct form.

use garchkit_estimators::parts::noise::minimum_statistics;

use crate::trackers::assert_matches;

/// The state of one bin, under the names that the paper's summary of the algorithm uses.
struct Bin {
    p: f64,
    mean_p: f64,
    mean_p_squared: f64,
    actmin: f64,
    actmin_sub: f64,
    lmin_flag: bool,
    stored: Vec<f64>,
    p_min_u: f64,
    variance: f64,
}

impl Bin {
    fn new(variance: f64) -> Self {
        Self {
            p: variance,
            mean_p: variance,
            mean_p_squared: variance * variance,
            actmin: f64::INFINITY,
            actmin_sub: f64::INFINITY,
            lmin_flag: false,
            stored: vec![variance; 8],
            p_min_u: variance,
            variance,
        }
    }

    fn end_sub_window(&mut self, is_new_minimum: bool, noise_slope_max: f64) {
        self.stored.remove(0);
        self.stored.push(self.actmin);
        self.p_min_u = self.stored.iter().copied().fold(f64::INFINITY, f64::min);
        let rise = self.actmin_sub / self.p_min_u;
        if self.lmin_flag && !is_new_minimum && 1.0 < rise && rise < noise_slope_max {
            self.p_min_u = self.actmin_sub;
            self.stored.fill(self.actmin_sub);
        }
        (self.lmin_flag, self.actmin) = (false, f64::INFINITY);
    }
}

fn bias(frames: f64, m: f64, q_eq: f64) -> f64 {
    1.0 + (frames - 1.0) * 2.0 / ((q_eq - 2.0 * m) / (1.0 - m))
}

#[test]
fn minimum_statistics_matches_its_direct_form() {
    for (hop, sub_window_frames) in [(256, 12), (128, 24)] {
        let per_hop = |rate: f64| rate.powf(hop as f64 / 256.0);
        assert_matches(&minimum_statistics::PART, hop, |start, powers| {
            let mut bins: Vec<Bin> = start.iter().copied().map(Bin::new).collect();
            let mut alpha_c = 1.0;
            let step = |(frame, power): (usize, &Vec<f64>)| {
                let total: f64 = bins.iter().map(|bin| bin.p).sum();
                let target = 1.0 / (1.0 + (total / power.iter().sum::<f64>() - 1.0).powi(2));
                alpha_c = per_hop(0.7) * alpha_c + (1.0 - per_hop(0.7)) * target.max(0.7);
                let snr = total / bins.iter().map(|bin| bin.variance).sum::<f64>();
                let mut inverse_q = Vec::new();
                for (bin, power) in bins.iter_mut().zip(power) {
                    let optimal = 0.96 * alpha_c / (1.0 + (bin.p / bin.variance - 1.0).powi(2));
                    let alpha = per_hop(optimal.max(snr.powf(-0.25).min(0.3)));
                    let beta = (alpha * alpha).min(per_hop(0.8));
                    bin.p = alpha * bin.p + (1.0 - alpha) * power;
                    bin.mean_p = beta * bin.mean_p + (1.0 - beta) * bin.p;
                    bin.mean_p_squared = beta * bin.mean_p_squared + (1.0 - beta) * bin.p.powi(2);
                    let spread = bin.mean_p_squared - bin.mean_p.powi(2);
                    inverse_q.push((spread / (2.0 * bin.variance.powi(2))).min(0.5));
                }
                let mean_inverse_q = inverse_q.iter().sum::<f64>() / 257.0;
                let b_c = 1.0 + 2.12 * mean_inverse_q.sqrt();
                let slopes = [(0.03, 8.0), (0.05, 4.0), (0.06, 2.0), (1.0, 1.2)];
                let (_, noise_slope_max) = slopes
                    .into_iter()
                    .find(|&(limit, _)| mean_inverse_q < limit)
                    .unwrap();
                let subwc = frame % sub_window_frames + 1;
                for (bin, inverse_q) in bins.iter_mut().zip(inverse_q) {
                    let candidate = bin.p * bias(96.0, 0.875, 1.0 / inverse_q) * b_c;
                    let is_new_minimum = candidate < bin.actmin;
                    if is_new_minimum {
                        bin.actmin = candidate;
                        bin.actmin_sub = bin.p * bias(12.0, 0.633, 1.0 / inverse_q) * b_c;
                    }
                    if subwc == sub_window_frames {
                        bin.end_sub_window(is_new_minimum, noise_slope_max);
                    } else if subwc > 1 {
                        bin.lmin_flag |= is_new_minimum;
                        bin.p_min_u = bin.p_min_u.min(bin.actmin_sub);
                        bin.variance = bin.p_min_u;
                    }
                }
                bins.iter().map(|bin| bin.variance).collect()
            };
            powers.iter().enumerate().map(step).collect()
        });
    }
}
