//! Other people's algorithms, run as commands on temporary WAV files.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use garchkit_audio::{Container, Encoding, Reader, Spec};
use garchkit_metrics::Reference;
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use super::level::peak;
use crate::source::Source;

const INPUT: &str = "{input}";
const OUTPUT: &str = "{output}";
/// The level of the file that a command reads. It leaves 6 dB of headroom.
const INPUT_PEAK: f32 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct External {
    pub name: String,
    /// The program and its arguments.
    pub command: Vec<String>,
    #[serde(default = "default_timeout_s")]
    pub timeout_s: f64,
    /// How late the command's output is, if that is known. As much silence is appended to its input.
    #[serde(default)]
    pub delay_ms: f64,
}

fn default_timeout_s() -> f64 {
    60.0
}

impl External {
    /// Checks entry `index` of the file's `[[external]]` tables.
    pub fn validate(&self, source: &Source, index: usize) -> Result<()> {
        let key = |name: &str| format!("external.{index}.{name}");
        if self.name.trim().is_empty() {
            return Err(source.invalid(&key("name"), "must not be empty"));
        }
        for placeholder in [INPUT, OUTPUT] {
            if !self
                .command
                .iter()
                .skip(1)
                .any(|argument| argument.contains(placeholder))
            {
                let cause = format!(
                    "no argument holds {placeholder}; write the command as a list, such as \
                     [\"sox\", \"{INPUT}\", \"{OUTPUT}\", \"lowpass\", \"4000\"]"
                );
                return Err(source.invalid(&key("command"), cause));
            }
        }
        source.check_range(&key("timeout_s"), self.timeout_s, 0.001..=1e6)?;
        source.check_range(&key("delay_ms"), self.delay_ms, 0.0..=10_000.0)
    }

    /// The files that the command names, such as a script or its weights.
    pub fn files(&self, folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
        let named = self
            .command
            .iter()
            .map(|word| (word.clone(), folder.join(word)));
        named.filter(|(_, path)| path.is_file())
    }

    /// Runs the command in `folder`. Returns its output in line with `noisy` and at its level, and
    /// its delay in samples if that is not the stated one.
    pub fn enhance(
        &self,
        noisy: &[f32],
        sample_rate_hz: u32,
        folder: &Path,
    ) -> Result<(Vec<f32>, Option<isize>)> {
        let stated = (self.delay_ms / 1000.0 * f64::from(sample_rate_hz)).round() as usize;
        let padded = |before, after| [&vec![0.0; before], noisy, &vec![0.0; after]].concat();
        let mut output = self.process(&padded(0, stated), sample_rate_hz, folder)?;

        // The input has more in common with the output than the clean signal has.
        let late_part = output.get(stated..).unwrap_or_default();
        let lag = (Reference::new(noisy, sample_rate_hz)?.compare(late_part)?).evident_lag();
        let delay = stated as isize + lag.unwrap_or(0);
        let (early, late) = ((-delay).max(0) as usize, delay.max(0) as usize);
        let is_whole = |output: &[f32]| output.len() >= late + noisy.len();
        if lag.is_some() && (early > 0 || !is_whole(&output)) {
            // The delay has pushed some of the signal out, so make room for it.
            output = self.process(&padded(early, late), sample_rate_hz, folder)?;
        }
        ensure!(
            is_whole(&output) && (lag.is_some() || output.len() == stated + noisy.len()),
            "the output has the wrong length: {} samples at {sample_rate_hz} Hz, for an input of {}",
            output.len(),
            early + noisy.len() + late,
        );
        Ok((output[late..][..noisy.len()].to_vec(), lag.map(|_| delay)))
    }

    /// One run of the command, with its output brought back to the rate and level of `signal`.
    fn process(&self, signal: &[f32], sample_rate_hz: u32, folder: &Path) -> Result<Vec<f32>> {
        let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
        let scratch_path = path::absolute(scratch.path())?;
        let [input, output, log] =
            ["input.wav", "output.wav", "log"].map(|name| scratch_path.join(name));

        let gain = INPUT_PEAK / peak(signal);
        let samples: Vec<f32> = signal.iter().map(|sample| gain * sample).collect();
        let spec = Spec::new(sample_rate_hz, 1, Encoding::Int16);
        fs::write(
            &input,
            garchkit_audio::encode(&samples, Container::Wav, spec)?.0,
        )?;

        self.execute(&input, &output, &log, folder)
            .map_err(|error| {
                // Without the temporary folder's random name, equal runs give equal messages.
                anyhow!(format!("{error:#}").replace(&*scratch_path.to_string_lossy(), "."))
            })?;

        ensure!(output.exists(), "the command wrote nothing to {OUTPUT}");
        let audio = Reader::open(&output)
            .and_then(Reader::read_to_end)
            .context("cannot read the command's output")?;
        let output_rate_hz = audio.spec.sample_rate_hz;
        let exact_len =
            samples.len() as f64 * f64::from(output_rate_hz) / f64::from(sample_rate_hz);
        let has_same_duration = (audio.frame_count() as f64 - exact_len).abs() < 1.0;
        let mut enhanced = audio.into_mono_at(sample_rate_hz)?;
        if has_same_duration {
            // Resampling can round the length by a sample.
            enhanced.resize(samples.len(), 0.0);
        }
        Ok(enhanced.iter().map(|sample| sample / gain).collect())
    }

    fn execute(&self, input: &Path, output: &Path, log: &Path, folder: &Path) -> Result<()> {
        let name = &self.command[0];
        let is_path = name.contains(path::is_separator);
        let mut command = Command::new(if is_path {
            folder.join(name)
        } else {
            name.into()
        });
        let (input, output) = (input.to_string_lossy(), output.to_string_lossy());
        let filled = |word: &String| word.replace(INPUT, &input).replace(OUTPUT, &output);
        command
            .args(self.command[1..].iter().map(filled))
            .current_dir(folder);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(log)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start `{name}`"))?;
        let Some(status) = child.wait_timeout(Duration::from_secs_f64(self.timeout_s))? else {
            kill_with_descendants(&mut child)?;
            child.wait()?;
            bail!("timed out after {} s", self.timeout_s);
        };
        if !status.success() {
            let log = fs::read(log)?;
            match String::from_utf8_lossy(&log).trim().lines().last() {
                Some(line) => bail!("`{name}` failed ({status}): {line:.300}"),
                None => bail!("`{name}` failed ({status})"),
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn kill_with_descendants(child: &mut Child) -> std::io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    Ok(kill_process_group(Pid::from_child(child), Signal::KILL)?)
}

#[cfg(not(unix))]
fn kill_with_descendants(child: &mut Child) -> std::io::Result<()> {
    child.kill()
}
