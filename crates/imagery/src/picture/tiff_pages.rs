//! The pages of a TIFF file. The `tiff` crate decompresses them, and their tags are read here.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use garchkit_anomaly::Raster;
use image::metadata::Orientation;
use ndarray::{Array3, s};
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, PhotometricInterpretation as Photometric, Tag, Type};

use super::pixels::{Colour, Meaning, from_samples};
use crate::Problem;
use crate::error::MAX_DECODED_BYTES;

/// The bits of `NewSubfileType` that mark a smaller copy of a page, or its transparency mask.
const NOT_A_PAGE: u32 = 0b101;
const PLANAR: u32 = 2;

pub(super) struct TiffPages {
    decoder: Decoder<BufReader<Patched>>,
    /// The current directory's place in the file's chain.
    index: usize,
    is_chain_broken: bool,
}

impl TiffPages {
    pub fn new(file: File) -> Result<Self, Problem> {
        let mut limits = Limits::default();
        limits.decoding_buffer_size = MAX_DECODED_BYTES.try_into().unwrap_or(usize::MAX);
        limits.intermediate_buffer_size = limits.decoding_buffer_size;
        let patches = Vec::new();
        let decoder = Decoder::new(BufReader::new(Patched { file, patches }))?;
        Ok(Self {
            decoder: decoder.with_limits(limits),
            index: 0,
            is_chain_broken: false,
        })
    }

    /// Goes to the next page. Returns whether there is one.
    pub fn turn(&mut self) -> Result<bool, Problem> {
        while self.decoder.more_images() && !self.is_chain_broken {
            let next = self.decoder.next_image();
            next.inspect_err(|_| self.is_chain_broken = true)?;
            self.index += 1;
            if self.number(Tag::NewSubfileType, 0)? & NOT_A_PAGE == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Decodes the current page.
    pub fn read(&mut self) -> Result<Arc<dyn Raster + Send>, Problem> {
        let (width, height) = self.decoder.dimensions()?;
        Problem::check_size((width, height))?;
        let bits = self
            .numbers(Tag::BitsPerSample)?
            .first()
            .map_or(1, |&bits| bits);
        let bands = self.number(Tag::SamplesPerPixel, 1)? as usize;
        let is_planar = self.number(Tag::PlanarConfiguration, 1)? == PLANAR;
        let photometric = self
            .decoder
            .get_tag_unsigned(Tag::PhotometricInterpretation)?;
        let photometric = Photometric::from_u16(photometric);
        let meaning = self.meaning(photometric, bits, bands)?;

        // The decoder refuses palettes and drops extra samples, but hands over all of a grey
        // page's. It must know of YCbCr, whose chroma may be subsampled.
        let mut tags = Vec::new();
        if photometric != Some(Photometric::YCbCr) {
            let grey = Photometric::BlackIsZero.to_u16();
            tags.push((Tag::PhotometricInterpretation, grey.into()));
        }
        // It also overlooks the padding below the last tiles of every plane but the first.
        if is_planar && self.decoder.get_chunk_type() == ChunkType::Tile {
            let padded = height.checked_next_multiple_of(self.decoder.chunk_dimensions().1);
            tags.push((Tag::ImageLength, padded.unwrap_or(height)));
        }
        self.override_tags(&tags)?;
        let stored_rows = self.decoder.dimensions()?.1 as usize;
        let mut decoded = DecodingResult::U8(Vec::new());
        self.decoder.read_image_to_buffer(&mut decoded)?;

        let shape = Shape {
            rows: height as usize,
            stored_rows,
            columns: width as usize,
            bands,
            is_planar,
        };
        macro_rules! as_floats {
            ($samples:expr) => {
                shape.arrange($samples.into_iter().map(|x| x as f32).collect(), meaning)
            };
        }
        match decoded {
            DecodingResult::U8(packed) if bits < 8 => {
                shape.arrange(unpack(&packed, bits as usize, shape.row_len()), meaning)
            }
            DecodingResult::U8(samples) => shape.arrange(samples, meaning),
            DecodingResult::I8(samples) => shape.arrange(samples, meaning),
            DecodingResult::U16(samples) => shape.arrange(samples, meaning),
            DecodingResult::I16(samples) => shape.arrange(samples, meaning),
            DecodingResult::F16(samples) => shape.arrange(samples, meaning),
            DecodingResult::F32(samples) => shape.arrange(samples, meaning),
            DecodingResult::U32(samples) => as_floats!(samples),
            DecodingResult::I32(samples) => as_floats!(samples),
            DecodingResult::U64(samples) => as_floats!(samples),
            DecodingResult::I64(samples) => as_floats!(samples),
            DecodingResult::F64(samples) => as_floats!(samples),
        }
    }

    fn meaning(
        &mut self,
        photometric: Option<Photometric>,
        bits: u32,
        bands: usize,
    ) -> Result<Meaning, Problem> {
        const ALPHA_KINDS: [u32; 2] = [1, 2];
        const FLOAT: u32 = 3;
        let unsupported = |what: String| Problem::Tiff(format!("{what} are not supported"));
        if !bits.is_power_of_two() {
            return Err(unsupported(format!("samples of {bits} bits")));
        }
        let extras = self.numbers(Tag::ExtraSamples)?;
        let alpha = extras.iter().position(|kind| ALPHA_KINDS.contains(kind));
        let mut alpha = alpha.map(|extra| bands - extras.len() + extra);
        let mut full_scale = match self.numbers(Tag::SampleFormat)?.first() {
            Some(&FLOAT) => 1.0,
            _ => (bits as f32).exp2() - 1.0,
        };
        let colour = match (photometric, alpha.unwrap_or(bands)) {
            (Some(Photometric::BlackIsZero), bands @ 1..) => Colour::Grey { bands },
            (Some(Photometric::WhiteIsZero), 1..) => Colour::Negative,
            (Some(Photometric::YCbCr), 3..) => Colour::Grey { bands: 1 },
            (Some(Photometric::CMYK), 4..) => Colour::Cmyk,
            (Some(Photometric::RGB), 3..) => {
                // Many writers leave a fourth sample unexplained.
                alpha = alpha.or((bands == 4 && extras.is_empty()).then_some(3));
                Colour::Rgb
            }
            (Some(Photometric::RGBPalette), 1..) => {
                full_scale = u16::MAX.into();
                // All the reds, then the greens, then the blues.
                let map = self.decoder.get_tag_u16_vec(Tag::ColorMap)?;
                let len = map.len() / 3;
                let colour = |index| [0, 1, 2].map(|part| f32::from(map[part * len + index]));
                Colour::Palette((0..len).map(colour).collect())
            }
            (kind, bands) => {
                let kind = kind.map_or("unknown".into(), |kind| format!("{kind:?}"));
                return Err(unsupported(format!("{kind} pixels of {bands} sample(s)")));
            }
        };
        let no_data = self.decoder.get_tag_ascii_string(Tag::GdalNodata).ok();
        let orientation = self.number(Tag::Orientation, 1)?.try_into().ok();
        Ok(Meaning {
            colour,
            full_scale,
            alpha,
            no_data: no_data.and_then(|text| text.trim().parse().ok()),
            orientation: orientation
                .and_then(Orientation::from_exif)
                .unwrap_or(Orientation::NoTransforms),
        })
    }

    fn number(&mut self, tag: Tag, default: u32) -> Result<u32, Problem> {
        Ok(self.decoder.find_tag_unsigned(tag)?.unwrap_or(default))
    }

    fn numbers(&mut self, tag: Tag) -> Result<Vec<u32>, Problem> {
        Ok(self.decoder.find_tag_unsigned_vec(tag)?.unwrap_or_default())
    }

    /// Has the decoder read the current page's directory again, and see these values in it.
    fn override_tags(&mut self, tags: &[(Tag, u32)]) -> Result<(), Problem> {
        const BIG_TIFF: u16 = 43;
        let decoder = &mut self.decoder;
        let is_big_endian = decoder.byte_order() == ByteOrder::BigEndian;
        let encode = |value: u64, len: usize| match is_big_endian {
            true => value.to_be_bytes()[8 - len..].to_vec(),
            false => value.to_le_bytes()[..len].to_vec(),
        };
        // A directory is a count, and then entries of a tag, a type, a count and a value.
        decoder.goto_offset(2)?;
        let is_big_tiff = decoder.read_short()? == BIG_TIFF;
        let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0);
        decoder.goto_offset_u64(directory)?;
        let (entry_count, first_entry, field_bytes) = match is_big_tiff {
            true => (decoder.read_long8()?, directory + 8, 8),
            false => (decoder.read_short()?.into(), directory + 2, 4),
        };
        let mut patches = Vec::new();
        for entry in (0..entry_count).map(|index| first_entry + index * (4 + 2 * field_bytes)) {
            decoder.goto_offset_u64(entry)?;
            let code = decoder.read_short()?;
            if let Some(&(_, value)) = tags.iter().find(|(tag, _)| tag.to_u16() == code) {
                let fields = [
                    encode(Type::LONG.to_u16().into(), 2),
                    encode(1, field_bytes as usize),
                    encode(value.into(), 4),
                ];
                patches.extend((entry + 2..).zip(fields.concat()));
            }
        }
        decoder.inner().get_mut().patches = patches;
        Ok(decoder.seek_to_image(self.index)?)
    }
}

impl Iterator for TiffPages {
    type Item = Result<Arc<dyn Raster + Send>, Problem>;

    /// Turns the page, and decodes it.
    fn next(&mut self) -> Option<Self::Item> {
        let page = self.turn().map(|is_there| is_there.then(|| self.read()));
        page.unwrap_or_else(|problem| Some(Err(problem)))
    }
}

/// The order of a page's decoded samples.
struct Shape {
    rows: usize,
    /// With padding.
    stored_rows: usize,
    columns: usize,
    bands: usize,
    /// Whether each band is stored whole before the next.
    is_planar: bool,
}

impl Shape {
    fn row_len(&self) -> usize {
        self.columns * if self.is_planar { 1 } else { self.bands }
    }

    fn arrange<T>(
        &self,
        samples: Vec<T>,
        meaning: Meaning,
    ) -> Result<Arc<dyn Raster + Send>, Problem>
    where
        T: Copy + Into<f32> + Send + Sync + 'static,
    {
        let (rows, columns, bands) = (self.stored_rows, self.columns, self.bands);
        let samples = match self.is_planar {
            true => Array3::from_shape_vec((bands, rows, columns), samples)
                .map(|planes| planes.permuted_axes([1, 2, 0])),
            false => Array3::from_shape_vec((rows, columns, bands), samples),
        };
        let samples = samples.map_err(|_| Problem::Tiff("it has too many bands".into()))?;
        Ok(from_samples(
            samples.slice_move(s![..self.rows, .., ..]),
            meaning,
        ))
    }
}

/// Gives each sample of 1, 2 or 4 bits a byte. Every row starts on a byte, high bits first.
fn unpack(packed: &[u8], bits: usize, row_len: usize) -> Vec<u8> {
    let rows = packed.chunks_exact((row_len * bits).div_ceil(8));
    let sample = |row: &[u8], bit: usize| row[bit / 8] << (bit % 8) >> (8 - bits);
    rows.flat_map(|row| (0..row_len).map(move |index| sample(row, index * bits)))
        .collect()
}

/// A file in which a few bytes read as others.
struct Patched {
    file: File,
    /// Offsets, and the bytes that are seen there.
    patches: Vec<(u64, u8)>,
}

impl Read for Patched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.file.stream_position()?;
        let len = self.file.read(buffer)?;
        for &(offset, byte) in &self.patches {
            if (start..start + len as u64).contains(&offset) {
                buffer[(offset - start) as usize] = byte;
            }
        }
        Ok(len)
    }
}

impl Seek for Patched {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
