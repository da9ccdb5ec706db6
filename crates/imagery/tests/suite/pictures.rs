use std::fs;
use std::path::Path;

use garchkit_imagery::{Mask, Picture, Problem};
use image::{DynamicImage, GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use ndarray::{Array2, array};
use tiff::encoder::{TiffEncoder, colortype::Gray8};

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
fn a_cut_jpeg_and_further_tiff_pages_draw_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let grey = GrayImage::from_fn(64, 64, |x, y| Luma([(x * y) as u8]));
    let [jpeg, tiff] = ["a.jpg", "a.tif"].map(|name| folder.path().join(name));
    for path in [&jpeg, &tiff] {
        assert!(saved(&grey.clone().into(), path).warnings().is_empty());
    }
    let whole = fs::read(&jpeg).unwrap();
    fs::write(&jpeg, &whole[..whole.len() / 2]).unwrap();
    assert!(Picture::open(&jpeg).unwrap().warnings()[0].contains("cut short"));

    let mut pages = TiffEncoder::new(fs::File::create(&tiff).unwrap()).unwrap();
    for _ in 0..2 {
        pages.write_image::<Gray8>(64, 64, &grey).unwrap();
    }
    assert!(Picture::open(&tiff).unwrap().warnings()[0].contains("only the first"));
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
