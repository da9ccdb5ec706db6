//! Babble, made from the speech of the corpus.

use super::effects::{excerpt, random_speed, reverberate};
use super::{Corpus, Random, from_db};
use rand::prelude::*;

/// Talkers in a reverberant room: babble, or from one distant voice, an announcement.
pub fn crowd(corpus: &Corpus, len: usize, random: &mut Random) -> Vec<f32> {
    let talkers = *[1, 2, 3, 4, 5, 6, 8, 10, 14]
        .choose(random)
        .expect("there are choices");
    let mut sum = vec![0.0; len];
    for _ in 0..talkers {
        let speech = &corpus
            .speech
            .choose(random)
            .expect("there is speech")
            .recorded;
        let gain = from_db(random.random_range(-4.0..4.0));
        let talker = excerpt(speech, len, random_speed(1.2, random), random);
        sum.iter_mut()
            .zip(talker)
            .for_each(|(sum, sample)| *sum += gain * sample);
    }
    // Few talkers are noise only when they are far away.
    let (least_decay_seconds, least_tail_db) = if talkers < 4 { (0.8, 8.0) } else { (0.2, -6.0) };
    let decay_seconds = random.random_range(least_decay_seconds..2.0);
    reverberate(
        &mut sum,
        decay_seconds,
        random.random_range(least_tail_db..18.0),
        random,
    );
    sum
}
