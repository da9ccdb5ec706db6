//! Adding noise to speech at a signal-to-noise ratio.

use crate::{Error, Result};

/// Speech with noise added.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    /// The sum. It is not held to full scale.
    pub noisy: Vec<f32>,
    /// The noise, at the level at which it was added.
    pub noise: Vec<f32>,
}

/// Scales `noise` so that the ratio of the two signals' whole energies is `snr_db`, and adds it.
pub fn mix(clean: &[f32], noise: &[f32], snr_db: f64) -> Result<Mixture> {
    let energy = |signal: &[f32]| {
        signal
            .iter()
            .map(|&sample| f64::from(sample).powi(2))
            .sum::<f64>()
    };
    let (clean_energy, noise_energy) = (energy(clean), energy(noise));
    let gain = ((clean_energy / noise_energy).sqrt() * 10f64.powf(-snr_db / 20.0)) as f32;
    if clean.len() != noise.len() {
        return Err(Error::Unmixable(
            "the speech and the noise differ in length",
        ));
    } else if clean_energy == 0.0 {
        return Err(Error::Unmixable("the speech is silent"));
    } else if noise_energy == 0.0 {
        return Err(Error::Unmixable("the noise is silent"));
    } else if !gain.is_finite() {
        return Err(Error::Unmixable(
            "the signal-to-noise ratio is out of range",
        ));
    }
    let noise: Vec<f32> = noise.iter().map(|sample| gain * sample).collect();
    let noisy = clean
        .iter()
        .zip(&noise)
        .map(|(clean, noise)| clean + noise)
        .collect();
    Ok(Mixture { noisy, noise })
}

/// The seed of one utterance's noise in a run seeded with `run_seed`.
///
/// It depends on nothing else: not on order, threads, platform, or the case of the id's letters.
pub fn utterance_seed(run_seed: u64, utterance_id: &str) -> u64 {
    // 64-bit FNV-1a, since the standard library's hash may change between releases.
    let bytes = run_seed
        .to_le_bytes()
        .into_iter()
        .chain(utterance_id.to_lowercase().into_bytes());
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    })
}
