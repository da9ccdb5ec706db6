//! `garchkit fit`: a GARCH model of one column of a table.

mod figure;
mod report;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use garchkit::Destinations;
use garchkit::garch_model::Order;
use garchkit::garch_model::series::{self, Diagnostics, Innovations, Mean, Specification, Start};
use garchkit::series_table::{Decimal, Request, Series};

use crate::console;
use report::Report;

const EXAMPLES: &str = "\
Examples:
  garchkit fit returns.csv
  garchkit fit quotes.csv --column Close --prices --innovations student-t
  garchkit fit returns.csv --innovation-lags 5 --variance-lags 0      (ARCH with 5 lags)
  garchkit fit returns.csv --forecast 10 --variances variances.csv --plot fit.png
  cat returns.csv | garchkit fit - --json";

const MAX_FORECAST_STEPS: usize = 1_000_000;

/// Fit a GARCH model to a series in a table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A text table such as CSV, a workbook, or - for standard input
    table: PathBuf,
    /// The workbook's sheet [default: the only one with numbers]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The column's heading or number [default: the only column of numbers]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The column holds prices: fit their log returns, in percent
    #[arg(long)]
    prices: bool,
    /// The decimal mark, for a table that does not show it
    #[arg(long, value_name = "MARK", value_parser = PossibleValuesParser::new(["point", "comma"])
        .map(|name| if name == "point" { Decimal::Point } else { Decimal::Comma }))]
    decimal: Option<Decimal>,
    /// Take the rows as they stand, the oldest first, whatever their dates
    #[arg(long)]
    keep_order: bool,

    /// The number of past squared innovations (alpha)
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(1, Order::MAX_LAGS), help_heading = "Model")]
    innovation_lags: usize,
    /// The number of past variances (beta); 0 gives ARCH
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(0, Order::MAX_LAGS), help_heading = "Model")]
    variance_lags: usize,
    /// Whether the mean is fitted
    #[arg(long, default_value = "constant", help_heading = "Model",
        value_parser = PossibleValuesParser::new(["constant", "zero"]).try_map(|name| name.parse::<Mean>()))]
    mean: Mean,
    /// The density of the standardised innovations
    #[arg(long, value_name = "DENSITY", default_value = "gaussian", help_heading = "Model",
        value_parser = PossibleValuesParser::new(["gaussian", "laplacian", "student-t"]).try_map(|name| name.parse::<Innovations>()))]
    innovations: Innovations,
    /// The variance before the first value: sample-variance, backcast (as in Python's arch) or a number
    #[arg(long, default_value = "sample-variance", help_heading = "Model")]
    start: Start,

    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Forecast the variance this many steps ahead
    #[arg(long, value_name = "STEPS", value_parser = count(1, MAX_FORECAST_STEPS), help_heading = "Output")]
    forecast: Option<usize>,
    /// The number of lags in the Ljung-Box and ARCH-LM tests
    #[arg(long, value_name = "N", default_value_t = Diagnostics::DEFAULT_LAGS,
        value_parser = count(1, Diagnostics::MAX_LAGS), help_heading = "Output")]
    test_lags: usize,
    /// Write each value with its conditional variance and standardised residual, as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    variances: Option<PathBuf>,
    /// Draw the series with its volatility bands, and a Q-Q plot, as PNG, SVG or PDF
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Replace output files that exist. The table is never replaced
    #[arg(short, long, help_heading = "Output")]
    force: bool,
}

fn count(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

pub fn run(args: Args) -> Result<()> {
    check_outputs(&args)?;
    let source = if args.table == Path::new("-") {
        "standard input".into()
    } else {
        args.table.to_string_lossy()
    };
    let series = read_series(&args).with_context(|| source.to_string())?;
    series.prepared.notes.iter().for_each(console::note);
    series.prepared.warnings.iter().for_each(console::warn);
    let values = &series.prepared.values;

    let specification = Specification {
        order: Order {
            innovation_lags: args.innovation_lags,
            variance_lags: args.variance_lags,
        },
        mean: args.mean,
        innovations: args.innovations,
        start: args.start,
    };
    let fit = series::fit(values, &specification)
        .with_context(|| format!("{source}, column {:?}", series.name))?;
    let filtered = fit.model.filter(values, args.start)?;
    let report = Report {
        series: &series,
        fit: &fit,
        filtered: &filtered,
        diagnostics: Diagnostics::new(&filtered.standardized_residuals, args.test_lags),
        forecast: filtered
            .forecast()
            .take(args.forecast.unwrap_or(0))
            .collect(),
    };
    if let Some(path) = &args.plot {
        figure::draw(&report).save(path)?;
    }
    if let Some(path) = &args.variances {
        report.save_variances(path)?;
    }
    let text = if args.json {
        report.to_json()?
    } else {
        report.to_string()
    };
    writeln!(io::stdout(), "{text}")?;
    if let Some(failure) = fit.failure() {
        bail!(failure);
    }
    Ok(())
}

/// Refuses, before any work, an output that cannot or must not be written.
fn check_outputs(args: &Args) -> Result<()> {
    let destinations = Destinations::new([&args.table], args.force);
    for output in args.variances.iter().chain(&args.plot) {
        ensure!(
            output != Path::new("-"),
            "standard output holds the summary; give a file for the variances or the plot"
        );
        destinations.check(output)?;
    }
    if let Some(path) = &args.plot {
        garchkit::plot::Format::of_path(path)?;
        ensure!(
            args.plot != args.variances,
            "the plot and the variances need a file each"
        );
    }
    Ok(())
}

fn read_series(args: &Args) -> Result<Series> {
    let mut bytes = Vec::new();
    if args.table == Path::new("-") {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(&args.table)?;
    }
    let request = Request {
        sheet: args.sheet.as_deref(),
        column: args.column.as_deref(),
        decimal: args.decimal,
        prices: args.prices,
        keep_order: args.keep_order,
    };
    garchkit::series_table::read(&bytes, &request)
}
