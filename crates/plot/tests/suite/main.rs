//! Whole figures, through the public interface.

use garchkit_plot::{
    Axis, ColorMap, ColorScale, Dash, Figure, Format, HeatMap, Panel, Series, SignalSketch,
};
use ndarray::{Array2, array};

/// A PNG file's pixels, as rows × columns.
fn decode(bytes: Vec<u8>) -> Array2<[u8; 3]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut pixels).unwrap();
    let shape = (info.height as usize, info.width as usize);
    Array2::from_shape_vec(shape, pixels.as_chunks().0.to_vec()).unwrap()
}

fn every_kind(points: &[(f64, f64)]) -> Vec<Series> {
    let points = || points.iter().copied();
    let (x, y) = points().next().unwrap_or((f64::NAN, f64::NAN));
    vec![
        Series::line(points()).intervals(points()).label("line"),
        Series::line_with_markers(points()).intervals(points()),
        Series::scatter(points()),
        Series::band(points().map(|(x, y)| (x, -y, y))),
        Series::bars(points(), x),
        Series::histogram(points().map(|(_, y)| y), (x, y), points().len()),
        Series::horizontal(y),
        Series::vertical(x),
        Series::diagonal(),
    ]
}

#[test]
fn awkward_data_is_drawn_without_awkward_coordinates() {
    let cases: [&[(f64, f64)]; 8] = [
        &[],
        &[(0.0, 0.0)],
        &[(3.0, 7.0); 3],
        &[
            (f64::NAN, 1.0),
            (1.0, f64::INFINITY),
            (f64::NEG_INFINITY, f64::NAN),
        ],
        &[(f64::MIN, f64::MAX), (f64::MAX, f64::MIN), (5e-324, 5e-324)],
        &[(1e-320, 1e-300), (2e-320, 2e-300)],
        &[(1e15, 1.0), (1e15 + 0.125, 1.0 + f64::EPSILON)],
        &[(1e9, -1.0), (1e9 + 1.0, -1.0 - 1e-9)],
    ];
    for points in cases {
        let (start, end) = points.first().copied().unwrap_or_default();
        let axes = [
            Axis::new("x"),
            Axis::new("x").log(),
            Axis::new("x").range(start, end),
            Axis::new("x").log().range(end, start),
        ];
        let panels = axes.map(|axis| Panel::new(axis.clone(), axis).with_all(every_kind(points)));
        let figure = Figure::grid(4, panels);
        let svg = figure.to_svg();
        assert!(
            !svg.contains("NaN") && !svg.contains("214748364") && svg.len() < 400_000,
            "{points:?}"
        );
        assert!(!decode(figure.to_png()).is_empty());
        assert!(figure.to_pdf().starts_with(b"%PDF"));
    }
}

#[test]
fn awkward_pictures_and_signals_are_drawn() {
    let pictures = [
        Array2::zeros((0, 3)),
        Array2::zeros((5_000, 1)),
        array![[f32::NAN, f32::INFINITY]],
    ];
    let panels = pictures.iter().map(|pixels| {
        let map = HeatMap::image(pixels.view(), ColorScale::spanning("Value", pixels));
        Panel::new("x", "y").heat_map(map)
    });
    let sketches =
        [&[][..], &[0.0; 999], &[f32::NAN; 999]].map(|samples| SignalSketch::of(samples, 8_000));
    let signals = Figure::signals(2, sketches.iter().map(|sketch| ("Title", sketch)));
    for figure in [Figure::grid(3, panels), signals, Figure::grid(0, [])] {
        assert!(figure.to_svg().ends_with("</svg>\n"));
        assert!(!decode(figure.to_png()).is_empty());
        assert!(figure.to_pdf().starts_with(b"%PDF"));
    }
}

#[test]
fn a_million_points_make_a_small_file() {
    let points = (0..1_000_000).map(f64::from).map(|x| (x, (x * x).sin()));
    let svg = Figure::new(Panel::new("x", "y").with(Series::line(points))).to_svg();
    assert!(svg.len() < 40_000, "{} bytes", svg.len());
}

#[test]
fn text_stays_text() {
    let svg = Figure::new(Panel::new("x", "y").title("</svg>\u{1} & \"b\"")).to_svg();
    assert!(svg.contains("&lt;/svg&gt;\u{fffd} &amp; &quot;b&quot;"));
}

/// The number of pixels that are not white.
fn ink(figure: &Figure) -> usize {
    let pixels = decode(figure.to_png());
    pixels.iter().filter(|&&rgb| rgb != [255; 3]).count()
}

#[test]
fn any_text_is_converted_and_shows() {
    let titled = |title| Figure::new(Panel::new(Axis::hidden(), Axis::hidden()).title(title));
    let frame = ink(&titled(" "));
    for title in [
        "]]><!--",
        " opacity=\"1\"",
        "\u{0}\u{ffff}",
        "日本",
        "שלום a",
        "\u{301}e\u{200d}",
    ] {
        assert!(ink(&titled(title)) > frame + 100, "{title}");
        assert!(titled(title).to_pdf().starts_with(b"%PDF"));
    }
    assert!(
        titled(" opacity=\"1\"")
            .to_svg()
            .contains("> opacity=&quot;1&quot;<")
    );
}

#[test]
fn dashes_and_dots_reach_the_picture() {
    let axis = || Axis::hidden().range(0.0, 1.0);
    let panel = || Panel::new(axis(), axis());
    let frame = ink(&Figure::new(panel()));
    let added = |series| (ink(&Figure::new(panel().with(series))) - frame) as f64;
    let line = || Series::line([(0.1, 0.5), (0.9, 0.5)]);
    // Dashes of 3.6 points have gaps of 2, and smoothing adds up to a pixel in 23 to each.
    let share = added(line().dash(Dash::Dashed)) / added(line());
    assert!((share - 3.6 / 5.6).abs() < 0.05, "{share}");
    // A dot is 6.5 pixels wide, so it covers 33 and touches at most 8 × 8.
    assert!((33.0..=64.0).contains(&added(Series::scatter([(0.5, 0.5)]))));
}

#[test]
fn a_pdf_holds_its_font_and_pictures_and_is_repeatable() {
    let sketch = SignalSketch::of(&[0.5; 999], 8_000);
    let signals = Figure::signals(2, [("Title", &sketch); 4]);
    let pdf = signals.to_pdf();
    let text = String::from_utf8_lossy(&pdf);
    for part in [
        "/MediaBox [0 0 518.4 ",
        "+DejaVuSansCondensed",
        "/FontFile2",
        "/ToUnicode",
    ] {
        assert!(text.contains(part), "{part}");
    }
    // Four spectrograms, and a colour bar for each row.
    assert_eq!(text.matches("/Subtype /Image").count(), 6);

    let translucent = Panel::new("x", "y").with_all(every_kind(&[(1.0, 2.0), (2.0, 3.0)]));
    for figure in [signals, Figure::grid(2, vec![translucent; 4])] {
        assert!(figure.to_pdf() == figure.to_pdf());
    }
}

#[test]
fn a_point_lands_on_the_pixel_that_it_names() {
    let mut pixels = Array2::from_elem((4, 4), 0.5);
    pixels[[0, 3]] = 0.0;
    let scale = ColorScale::new("", 0.0, 1.0).color_map(ColorMap::Grey);
    let panel =
        Panel::new(Axis::hidden(), Axis::hidden()).heat_map(HeatMap::image(pixels.view(), scale));
    let picture = decode(Figure::new(panel.with(Series::markers([(3.0, 0.0)]))).to_png());
    let ((row, column), _) = picture
        .indexed_iter()
        .find(|(_, rgb)| **rgb == [0, 114, 178])
        .unwrap();
    assert!(row < picture.nrows() / 4 && column > picture.ncols() * 3 / 4);
    assert_eq!(picture[[row - 40, column]], [0, 0, 0]);
    assert_eq!(picture[[row + 300, column]], [128, 128, 128]);
}

#[test]
fn neighbours_share_a_colour_bar_and_a_legend() {
    let panel = || {
        let map = HeatMap::image(array![[1.0]].view(), ColorScale::new("Level", 0.0, 1.0));
        Panel::new("x", "y")
            .heat_map(map)
            .with(Series::markers([]).label("Target"))
    };
    let svg = Figure::grid(2, [panel(), panel()]).to_svg();
    assert_eq!(
        (
            svg.matches(">Level<").count(),
            svg.matches(">Target<").count()
        ),
        (1, 1)
    );
}

#[test]
fn the_extension_chooses_the_format() {
    let folder = tempfile::tempdir().unwrap();
    let figure = Figure::new(Panel::new("x", "y"));
    figure.save(folder.path().join("a.PNG")).unwrap();
    assert_eq!(
        decode(std::fs::read(folder.path().join("a.PNG")).unwrap()).ncols(),
        1050
    );
    assert_eq!(Format::of_path("a.PDF").unwrap(), Format::Pdf);
    assert!(
        Format::of_path("a.jpg")
            .unwrap_err()
            .to_string()
            .contains(".svg, .png or .pdf")
    );
}
