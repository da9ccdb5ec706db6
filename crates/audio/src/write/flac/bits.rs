//! Packing bits, the most significant first.

/// Writes into a buffer that has eight bytes to spare.
pub(super) struct BitWriter<'a> {
    buffer: &'a mut [u8],
    whole_bytes: usize,
    /// Its lowest `held_bits` are those of the byte at `whole_bytes`.
    recent: u64,
    held_bits: u32,
}

impl<'a> BitWriter<'a> {
    /// With up to 7 bits held, this many more fit in `recent`.
    const MAX_WIDTH: u32 = 56;

    pub(super) fn new(buffer: &'a mut [u8]) -> Self {
        Self {
            buffer,
            whole_bytes: 0,
            recent: 0,
            held_bits: 0,
        }
    }

    /// Writes `value`, which must fit, in 1 to 56 bits. Storing a whole word each time needs no branch.
    #[inline(always)]
    pub(super) fn put(&mut self, value: u64, width: u32) {
        self.recent = self.recent << width | value;
        self.held_bits += width;
        let word = self.recent << (64 - self.held_bits);
        self.buffer[self.whole_bytes..self.whole_bytes + 8].copy_from_slice(&word.to_be_bytes());
        self.whole_bytes += self.held_bits as usize / 8;
        self.held_bits %= 8;
    }

    /// Writes two's complement.
    #[inline(always)]
    pub(super) fn put_signed(&mut self, value: i32, width: u32) {
        self.put(value as u64 & ((1 << width) - 1), width);
    }

    /// Writes each value's high part in unary and its low `parameter` bits as they are (section 9.2.7).
    #[inline(always)]
    pub(super) fn put_rice(&mut self, values: &[u32], parameter: u32) {
        let width = |value: u32| u64::from(value >> parameter) + u64::from(parameter) + 1;
        let code = |value: u32| u64::from(value & ((1 << parameter) - 1) | 1 << parameter);
        // A copy of the state can live in registers.
        let mut writer = BitWriter {
            buffer: &mut *self.buffer,
            ..*self
        };
        let (pairs, rest) = values.as_chunks();
        let put_one = |writer: &mut BitWriter, value| {
            let mut width = width(value);
            while width > Self::MAX_WIDTH.into() {
                writer.put(0, 16);
                width -= 16;
            }
            writer.put(code(value), width as u32);
        };
        for &[first, second] in pairs {
            let both = width(first) + width(second);
            if both <= Self::MAX_WIDTH.into() {
                writer.put(code(first) << width(second) | code(second), both as u32);
            } else {
                put_one(&mut writer, first);
                put_one(&mut writer, second);
            }
        }
        for &value in rest {
            put_one(&mut writer, value);
        }
        (self.whole_bytes, self.recent, self.held_bits) =
            (writer.whole_bytes, writer.recent, writer.held_bits);
    }

    /// The bytes, the last filled with zeros.
    pub(super) fn finish(self) -> &'a [u8] {
        &self.buffer[..self.whole_bytes + usize::from(self.held_bits > 0)]
    }
}
