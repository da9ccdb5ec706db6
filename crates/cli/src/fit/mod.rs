//! `garchkit fit`: a GARCH model of one column of a table.

mod figure;
mod report;
mod table;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use garchkit_garch_model::Order;
use garchkit_garch_model::series::{self, Diagnostics, Innovations, Mean, Specification, Start};

use crate::console;
use report::Report;
use table::{Decimal, Request, Series};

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
    /// A CSV file, or - for standard input
    table: PathBuf,
    /// The column's heading or number [default: the only column of numbers]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The column holds prices: fit their log returns, in percent
    #[arg(long)]
    prices: bool,
    /// The decimal mark, for a table that does not show it
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,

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
    /// Draw the series with its volatility bands, and a Q-Q plot, as PNG or SVG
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
    series.notes.iter().for_each(console::note);
    if !args.prices && looks_like_prices(&series.values) {
        console::warn("these values look like prices, not returns; if so, add --prices");
    }

    let specification = Specification {
        order: Order {
            innovation_lags: args.innovation_lags,
            variance_lags: args.variance_lags,
        },
        mean: args.mean,
        innovations: args.innovations,
        start: args.start,
    };
    let fit = series::fit(&series.values, &specification)
        .with_context(|| format!("{source}, column {:?}", series.name))?;
    let filtered = fit.model.filter(&series.values, args.start)?;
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
    ensure!(
        fit.converged,
        "the fit did not converge; the estimates are the best that were found"
    );
    Ok(())
}

/// Refuses, before any work, an output that cannot or must not be written.
fn check_outputs(args: &Args) -> Result<()> {
    for output in args.variances.iter().chain(&args.plot) {
        let name = output.display();
        ensure!(
            output != Path::new("-"),
            "standard output holds the summary; give a file for the variances or the plot"
        );
        ensure!(
            !is_same_file(output, &args.table),
            "{name} is the table itself; write to another file"
        );
        ensure!(
            args.force || !output.is_file(),
            "{name} exists; --force replaces it"
        );
    }
    if let Some(path) = &args.plot {
        garchkit_plot::Format::of_path(path)?;
        ensure!(
            args.plot != args.variances,
            "the plot and the variances need a file each"
        );
    }
    Ok(())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

fn read_series(args: &Args) -> Result<Series> {
    let mut bytes = Vec::new();
    if args.table == Path::new("-") {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(&args.table)?;
    }
    let request = Request {
        column: args.column.as_deref(),
        decimal: args.decimal,
        prices: args.prices,
        keep_index: args.variances.is_some(),
    };
    let mut series = table::read(&encoding_rs::UTF_8.decode(&bytes).0, &request)?;
    if args.prices {
        series.name = format!("log return of {} (%)", series.name);
        series.values = series
            .values
            .windows(2)
            .map(|pair| 100.0 * (pair[1] / pair[0]).ln())
            .collect();
        if let Some((_, index)) = &mut series.index {
            index.drain(..index.len().min(1));
        }
    }
    Ok(series)
}

/// Prices are positive, and a step between two of them is small beside their spread.
fn looks_like_prices(values: &[f64]) -> bool {
    if !values.iter().all(|&value| value > 0.0) {
        return false;
    }
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let spread: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let steps: f64 = values
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).powi(2))
        .sum();
    steps < 0.2 * spread
}
