//! How an echo's samples are stored.

/// The type of a sample.
#[derive(Debug, Clone, Copy)]
pub(super) enum Encoding {
    Byte,
    Word,
    DoubleWord,
    Float,
}

impl Encoding {
    pub fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Word => 2,
            Self::DoubleWord | Self::Float => 4,
        }
    }

    /// Integers are taken as two's complement if `is_signed`.
    pub fn decode(self, bytes: &[u8], is_signed: bool) -> Vec<f32> {
        fn each<const N: usize>(bytes: &[u8], decode: impl Fn([u8; N]) -> f32) -> Vec<f32> {
            bytes.as_chunks().0.iter().copied().map(decode).collect()
        }
        match (self, is_signed) {
            (Self::Byte, false) => each(bytes, |sample| u8::from_le_bytes(sample).into()),
            (Self::Byte, true) => each(bytes, |sample| i8::from_le_bytes(sample).into()),
            (Self::Word, false) => each(bytes, |sample| u16::from_le_bytes(sample).into()),
            (Self::Word, true) => each(bytes, |sample| i16::from_le_bytes(sample).into()),
            (Self::DoubleWord, false) => each(bytes, |sample| u32::from_le_bytes(sample) as f32),
            (Self::DoubleWord, true) => each(bytes, |sample| i32::from_le_bytes(sample) as f32),
            (Self::Float, _) => each(bytes, f32::from_le_bytes),
        }
    }

    /// Whether the samples swing about zero.
    ///
    /// `UniPolar` = 0 says that they do, but is also what writers of unsigned samples leave there
    /// (pyxtf, for one), and rectifying those would fold their highlights over. Bipolar samples
    /// are often negative, often positive, and jump less when read as signed.
    pub fn looks_bipolar(self, bytes: &[u8]) -> bool {
        let [unsigned, signed] = [false, true].map(|is_signed| self.decode(bytes, is_signed));
        let jumps = |samples: &[f32]| -> f64 {
            let jump = |pair: &[f32]| f64::from((pair[1] - pair[0]).abs());
            samples.windows(2).map(jump).sum()
        };
        let negative = signed.iter().filter(|&&sample| sample < 0.0).count();
        let positive = signed.iter().filter(|&&sample| sample > 0.0).count();
        4 * negative.min(positive) > negative + positive && jumps(&signed) <= jumps(&unsigned)
    }
}
