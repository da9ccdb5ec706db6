use std::fs;
use std::path::Path;

use garchkit_imagery::{Mask, Picture, Problem};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageEncoder, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use ndarray::{Array2, array};
use tiff::encoder::{TiffEncoder, colortype::Gray8};
use tiff::tags::Tag;

use crate::pixels;

fn saved(image: &DynamicImage, path: &Path) -> Picture {
    image.save(path).unwrap();
    Picture::open(path).unwrap()
}

#[test]
fn every_depth_and_colour_type_gives_the_same_greys() {
    let folder = tempfile::tempdir().unwrap();
    let grey = DynamicImage::from(GrayImage::from_fn(9, 5, |x, y| {
        Luma([(20 * x + 7 * y) as u8])
    }));
    let expected = Array2::from_shape_fn((5, 9), |(y, x)| (20 * x + 7 * y) as f32);
    let forms: [(DynamicImage, f32); 6] = [
        (grey.clone(), 1.0),
        (grey.to_rgb8().into(), 1.0),
        (grey.to_rgba8().into(), 1.0),
        (grey.to_luma16().into(), 257.0),
        (grey.to_rgb16().into(), 257.0),
        (grey.to_rgba16().into(), 257.0),
    ];
    for (form, gain) in &forms {
        for name in ["a.png", "a.tif"] {
            assert_eq!(
                pixels(&saved(form, &folder.path().join(name))),
                &expected * *gain
            );
        }
    }
    let lossy = pixels(&saved(&grey, &folder.path().join("a.jpg")));
    assert!((lossy - &expected).iter().all(|error| error.abs() <= 4.0));

    let misnamed = folder.path().join("really-png.jpg");
    grey.save_with_format(&misnamed, image::ImageFormat::Png)
        .unwrap();
    assert_eq!(pixels(&Picture::open(&misnamed).unwrap()), expected);
}

#[test]
fn colour_becomes_luma_and_transparency_a_mask() {
    let colour = Picture::from(DynamicImage::from(RgbImage::from_pixel(
        1,
        1,
        Rgb([200, 100, 50]),
    )));
    assert!((pixels(&colour)[(0, 0)] - 124.2).abs() < 1e-4);
    let clear = Picture::from(DynamicImage::from(RgbaImage::from_pixel(
        1,
        1,
        Rgba([9, 9, 9, 0]),
    )));
    assert!(pixels(&clear)[(0, 0)].is_nan());
}

#[test]
fn a_huge_declared_size_or_a_cut_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    GrayImage::from_fn(64, 64, |x, y| Luma([(x * y) as u8]))
        .save(&path)
        .unwrap();
    let whole = fs::read(&path).unwrap();

    let mut huge = whole.clone();
    huge[16..24].copy_from_slice(&[100_000_u32.to_be_bytes(); 2].concat());
    let checksum = crc32fast::hash(&huge[12..29]);
    huge[29..33].copy_from_slice(&checksum.to_be_bytes());
    fs::write(&path, huge).unwrap();
    let message = Picture::open(&path).unwrap_err().to_string();
    assert!(message.ends_with("a.png: 100000 x 100000 pixels is over the limit of 250 megapixels"));

    for cut in [0, 10, whole.len() / 2] {
        fs::write(&path, &whole[..cut]).unwrap();
        assert!(matches!(
            Picture::open(&path).unwrap_err().problem,
            Problem::Image(_)
        ));
    }
}

#[test]
fn the_missing_part_of_a_cut_jpeg_is_masked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.jpg");
    let grey = DynamicImage::from(GrayImage::from_fn(64, 256, |x, y| Luma([(x * y) as u8])));
    for image in [grey.to_rgb8().into(), grey] {
        let whole = saved(&image, &path);
        assert!(whole.warnings().is_empty());
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
        let cut = Picture::open(&path).unwrap();
        assert!(cut.warnings()[0].contains("cut short"));
        let (whole, cut) = (pixels(&whole), pixels(&cut));
        assert!((cut.iter().zip(&whole)).all(|(cut, whole)| cut.is_nan() || cut == whole));
        assert!(cut[(80, 63)].is_finite());
    }
}

#[test]
fn every_orientation_is_applied_in_every_format_and_to_masks() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    // Whole blocks of one level pass through JPEG to within rounding.
    let stored = GrayImage::from_fn(24, 16, |x, y| Luma([(30 * (x / 8) + 130 * (y / 8)) as u8]));
    for code in 1..=8 {
        fn save(mut encoder: impl ImageEncoder, image: &GrayImage, code: u8) {
            let directory = [1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, code, 0, 0, 0, 0, 0, 0, 0];
            let exif = [&b"II*\0\x08\0\0\0"[..], &directory].concat();
            encoder.set_exif_metadata(exif).unwrap();
            image.write_with_encoder(encoder).unwrap();
        }
        let create = |name| fs::File::create(path(name)).unwrap();
        save(PngEncoder::new(create("a.png")), &stored, code);
        save(
            JpegEncoder::new_with_quality(create("a.jpg"), 100),
            &stored,
            code,
        );
        let mut tiff = TiffEncoder::new(create("a.tif")).unwrap();
        let mut page = tiff.new_image::<Gray8>(24, 16).unwrap();
        page.encoder()
            .write_tag(Tag::Orientation, u16::from(code))
            .unwrap();
        page.write_data(&stored).unwrap();

        let mut displayed = DynamicImage::from(stored.clone());
        displayed.apply_orientation(Orientation::from_exif(code).unwrap());
        let expected = pixels(&Picture::from(displayed));
        for name in ["a.png", "a.jpg", "a.tif"] {
            let seen = pixels(&Picture::open(&path(name)).unwrap());
            assert_eq!(seen.dim(), expected.dim(), "{name}, {code}");
            assert!(
                (seen - &expected).iter().all(|error| error.abs() <= 1.0),
                "{name}, {code}"
            );
            let masked = pixels(&Mask::open(&path(name)).unwrap().over(&expected).unwrap());
            assert_eq!(
                masked.mapv(f32::is_nan),
                expected.mapv(|level| level < 100.0)
            );
        }
    }
}

#[test]
fn a_rainbow_gives_its_levels_and_other_palettes_their_luma() {
    let level = |x: u32, y: u32| ((x * 37 + y * 101) % 256) as f32;
    let draw = |palette: fn(f32) -> [f32; 3]| {
        let colour = |x, y| palette(level(x, y) / 255.0).map(|part| (255.0 * part).round() as u8);
        let image = RgbImage::from_fn(64, 64, |x, y| Rgb(colour(x, y)));
        (
            pixels(&Picture::from(DynamicImage::from(image.clone()))),
            image,
        )
    };
    let (jet, _) = draw(|t| [3.0, 2.0, 1.0].map(|peak| 1.5 - (4.0 * t - peak).abs()));
    for ((y, x), seen) in jet.indexed_iter() {
        // Half a level each for the colour's rounding, its cell, the cell's level and the knots.
        assert!((seen - level(x as u32, y as u32)).abs() <= 2.0);
    }
    let hot = |t: f32| [3.0 * t, 3.0 * t - 1.0, 3.0 * t - 2.0];
    let fire = |t: f32| [1.0, t, 0.0];
    let ice = |t: f32| [0.0, t, 1.0];
    let copper = |t: f32| [1.25 * t, 0.78 * t, 0.5 * t];
    for palette in [hot, fire, ice, copper] {
        let (seen, image) = draw(palette);
        for (seen, colour) in seen.iter().zip(image.pixels()) {
            let [red, green, blue] = colour.0.map(f32::from);
            assert!((seen - (0.299 * red + 0.587 * green + 0.114 * blue)).abs() < 1e-3);
        }
    }
}

#[test]
fn a_mask_hides_its_black_pixels_whatever_its_white() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mask.png");
    let mask = |values: [u8; 3]| {
        GrayImage::from_raw(3, 1, values.into())
            .unwrap()
            .save(&path)
            .unwrap();
        Mask::open(&path)
    };
    let image = array![[5.0_f32, 6.0, 7.0]];
    for values in [[255, 0, 255], [1, 0, 1], [250, 9, 255]] {
        let seen = pixels(&mask(values).unwrap().over(&image).unwrap());
        assert_eq!(format!("{:?}", seen.as_slice().unwrap()), "[5.0, NaN, 7.0]");
    }
    assert!(matches!(
        mask([0; 3]).unwrap_err().problem,
        Problem::EmptyMask
    ));
    let other_size = image.t();
    let message = mask([1; 3])
        .unwrap()
        .over(&other_size)
        .err()
        .unwrap()
        .to_string();
    assert_eq!(message, "the mask is 3 x 1 pixels, but the image is 1 x 3");
}
