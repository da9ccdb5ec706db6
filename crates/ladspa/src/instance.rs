//! One running plug-in, and the functions through which a host drives it.
//!
//! Each unsafe function relies on the host's side of `ladspa.h`: the handle came from the same
//! descriptor's `instantiate`, calls on it do not overlap, and a connected port stays valid.

use std::ffi::{c_ulong, c_void};
use std::ptr::null_mut;

use garchkit_estimators::{Enhancer, Options};

use crate::Descriptor;

/// A host's block passes through in pieces of this many frames, whatever its size.
const PIECE_FRAMES: usize = 1024;

struct Instance<const CHANNELS: usize> {
    enhancer: Enhancer,
    attenuation_db: *const f32,
    latency: *mut f32,
    inputs: [*mut f32; CHANNELS],
    outputs: [*mut f32; CHANNELS],
    piece: [[f32; CHANNELS]; PIECE_FRAMES],
}

/// Returns null for a sample rate that cannot be enhanced.
pub(crate) extern "C" fn instantiate<const CHANNELS: usize, const LINKED: bool>(
    _: *const Descriptor,
    rate_hz: c_ulong,
) -> *mut c_void {
    let rate_hz = u32::try_from(rate_hz).unwrap_or(u32::MAX);
    let options = Options {
        link_channels: LINKED,
        ..Options::default()
    };
    let Ok(mut enhancer) = Enhancer::new(rate_hz, CHANNELS, &options) else {
        return null_mut();
    };
    // Whatever is set up on first use must be set up here, and not in the audio thread.
    let sound = (0..2 * CHANNELS * enhancer.latency()).map(|index| (index % 7) as f32);
    enhancer.process(&mut sound.collect::<Vec<_>>());
    enhancer.reset();
    let instance = Instance {
        enhancer,
        attenuation_db: null_mut(),
        latency: null_mut(),
        inputs: [null_mut(); CHANNELS],
        outputs: [null_mut(); CHANNELS],
        piece: [[0.0; CHANNELS]; PIECE_FRAMES],
    };
    Box::into_raw(Box::new(instance)).cast()
}

pub(crate) unsafe extern "C" fn connect_port<const CHANNELS: usize>(
    handle: *mut c_void,
    port: c_ulong,
    data: *mut f32,
) {
    // SAFETY: see the module's note.
    let instance = unsafe { &mut *handle.cast::<Instance<CHANNELS>>() };
    match port as usize {
        0 => instance.attenuation_db = data,
        1 => instance.latency = data,
        port => {
            if let Some(slot) = instance
                .inputs
                .iter_mut()
                .chain(&mut instance.outputs)
                .nth(port - 2)
            {
                *slot = data;
            }
        }
    }
}

pub(crate) unsafe extern "C" fn activate<const CHANNELS: usize>(handle: *mut c_void) {
    // SAFETY: see the module's note.
    unsafe { &mut *handle.cast::<Instance<CHANNELS>>() }
        .enhancer
        .reset();
}

/// Neither allocates, locks nor panics. An input that is not connected counts as silence.
pub(crate) unsafe extern "C" fn run<const CHANNELS: usize>(handle: *mut c_void, frames: c_ulong) {
    // SAFETY: see the module's note.
    let instance = unsafe { &mut *handle.cast::<Instance<CHANNELS>>() };
    // SAFETY: a control port is null, or points at one value.
    if let Some(&limit_db) = unsafe { instance.attenuation_db.as_ref() } {
        // A host need not keep to the range. After a refusal, the last limit stays.
        let _ = instance.enhancer.set_max_attenuation_db(limit_db);
    }
    // SAFETY: as above.
    if let Some(latency) = unsafe { instance.latency.as_mut() } {
        *latency = instance.enhancer.latency() as f32;
    }

    // Any input may share its buffer with any output, so a piece is read whole before it is written.
    let frames = frames as usize;
    for start in (0..frames).step_by(PIECE_FRAMES) {
        let piece = &mut instance.piece[..PIECE_FRAMES.min(frames - start)];
        for (channel, input) in instance.inputs.into_iter().enumerate() {
            for (index, frame) in piece.iter_mut().enumerate() {
                frame[channel] = if input.is_null() {
                    0.0
                } else {
                    // SAFETY: a connected audio port holds `frames` samples.
                    unsafe { input.add(start + index).read() }
                };
            }
        }
        instance.enhancer.process(piece.as_flattened_mut());
        for (channel, output) in instance
            .outputs
            .into_iter()
            .enumerate()
            .filter(|(_, output)| !output.is_null())
        {
            for (index, frame) in piece.iter().enumerate() {
                // SAFETY: as above.
                unsafe { output.add(start + index).write(frame[channel]) };
            }
        }
    }
}

pub(crate) unsafe extern "C" fn cleanup<const CHANNELS: usize>(handle: *mut c_void) {
    if !handle.is_null() {
        // SAFETY: the handle came from `Box::into_raw`, and the host does not use it again.
        drop(unsafe { Box::from_raw(handle.cast::<Instance<CHANNELS>>()) });
    }
}
