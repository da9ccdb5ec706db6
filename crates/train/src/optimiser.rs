//! Adam's update and the learning-rate schedule, which both trainers use.

/// The share of the peak learning rate at `step` of `steps`: a short rise, then a straight fall.
pub fn rate_share(step: u32, steps: u32) -> f32 {
    let (done, left) = ((step + 1) as f32, (steps - step) as f32);
    (done / 100.0).min(left / (0.8 * steps as f32)).min(1.0)
}

/// Moves `values` against `gradient` by about `rate` (Kingma and Ba, 2015). `step` counts from 0.
pub fn adam(
    values: &mut [f32],
    gradient: &[f32],
    [means, squares]: [&mut [f32]; 2],
    rate: f32,
    step: u32,
) {
    const RETENTIONS: [f32; 2] = [0.9, 0.99];
    let [mean_mass, square_mass] =
        RETENTIONS.map(|retention| 1.0 - retention.powf((step + 1) as f32));
    for ((value, gradient), (mean, square)) in values
        .iter_mut()
        .zip(gradient)
        .zip(means.iter_mut().zip(squares))
    {
        *mean += (1.0 - RETENTIONS[0]) * (gradient - *mean);
        *square += (1.0 - RETENTIONS[1]) * (gradient * gradient - *square);
        *value -= rate * (*mean / mean_mass) / ((*square / square_mass).sqrt() + 1e-12);
    }
}
