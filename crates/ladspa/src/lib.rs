//! garchkit's speech enhancer as a LADSPA plug-in, with the labels `garchkit_mono`, `garchkit_stereo`
//! and `garchkit_stereo_linked`.
//!
//! ```sh
//! ffmpeg -i noisy.wav -af ladspa=file=./libgarchkit_ladspa.so:plugin=garchkit_mono:latency=1 clean.wav
//! ```
//!
//! The ports are the attenuation limit, the latency, each channel's input, and each channel's output.

#![allow(unsafe_code, reason = "a C interface")]

mod abi;
mod instance;

use std::ffi::{CStr, c_char, c_int, c_ulong};

pub use abi::{Descriptor, PortRangeHint};
use abi::{
    HINT_BOUNDED_ABOVE, HINT_BOUNDED_BELOW, HINT_DEFAULT_0, HINT_DEFAULT_MIDDLE, PORT_AUDIO,
    PORT_CONTROL, PORT_INPUT, PORT_OUTPUT, PROPERTY_HARD_RT_CAPABLE,
};
use garchkit_estimators::DEFAULT_MAX_ATTENUATION_DB;

const AUDIO_IN: c_int = PORT_AUDIO | PORT_INPUT;
const AUDIO_OUT: c_int = PORT_AUDIO | PORT_OUTPUT;
const CONTROL_IN: c_int = PORT_CONTROL | PORT_INPUT;
const CONTROL_OUT: c_int = PORT_CONTROL | PORT_OUTPUT;

const ATTENUATION: *const c_char = c"Max attenuation (dB)".as_ptr();
/// Hosts know this port by its name.
const LATENCY: *const c_char = c"latency".as_ptr();

const HINTS: &[PortRangeHint] = &{
    let mut hints = [PortRangeHint {
        hints: 0,
        lower_bound: 0.0,
        upper_bound: 0.0,
    }; 6];
    // LADSPA can state a default only as a fixed point of the range.
    hints[0].hints = HINT_BOUNDED_BELOW | HINT_BOUNDED_ABOVE | HINT_DEFAULT_MIDDLE;
    hints[0].upper_bound = 2.0 * DEFAULT_MAX_ATTENUATION_DB;
    // sox demands a default even of an output.
    hints[1].hints = HINT_DEFAULT_0;
    hints
};

const STEREO_PORTS: &[c_int] = &[
    CONTROL_IN,
    CONTROL_OUT,
    AUDIO_IN,
    AUDIO_IN,
    AUDIO_OUT,
    AUDIO_OUT,
];
const STEREO_PORT_NAMES: &[*const c_char] = &[
    ATTENUATION,
    LATENCY,
    c"Input L".as_ptr(),
    c"Input R".as_ptr(),
    c"Output L".as_ptr(),
    c"Output R".as_ptr(),
];

// The ids are not registered. ladspa.h asks hosts to go by file and label.
static DESCRIPTORS: [Descriptor; 3] = [
    describe::<1, false>(
        0x6A_4C01,
        c"garchkit_mono",
        c"garchkit speech enhancer (mono)",
        &[CONTROL_IN, CONTROL_OUT, AUDIO_IN, AUDIO_OUT],
        &[ATTENUATION, LATENCY, c"Input".as_ptr(), c"Output".as_ptr()],
    ),
    describe::<2, false>(
        0x6A_4C02,
        c"garchkit_stereo",
        c"garchkit speech enhancer (stereo)",
        STEREO_PORTS,
        STEREO_PORT_NAMES,
    ),
    describe::<2, true>(
        0x6A_4C03,
        c"garchkit_stereo_linked",
        c"garchkit speech enhancer (stereo, shared gains)",
        STEREO_PORTS,
        STEREO_PORT_NAMES,
    ),
];

const fn describe<const CHANNELS: usize, const LINKED: bool>(
    unique_id: c_ulong,
    label: &'static CStr,
    name: &'static CStr,
    ports: &'static [c_int],
    port_names: &'static [*const c_char],
) -> Descriptor {
    assert!(
        ports.len() == 2 + 2 * CHANNELS
            && port_names.len() == ports.len()
            && HINTS.len() >= ports.len()
    );
    Descriptor {
        unique_id,
        label: label.as_ptr(),
        properties: PROPERTY_HARD_RT_CAPABLE,
        name: name.as_ptr(),
        maker: c"garchkit".as_ptr(),
        copyright: c"MIT OR Apache-2.0".as_ptr(),
        port_count: ports.len() as c_ulong,
        port_descriptors: ports.as_ptr(),
        port_names: port_names.as_ptr(),
        port_range_hints: HINTS.as_ptr(),
        implementation_data: std::ptr::null_mut(),
        instantiate: instance::instantiate::<CHANNELS, LINKED>,
        connect_port: instance::connect_port::<CHANNELS>,
        activate: instance::activate::<CHANNELS>,
        run: instance::run::<CHANNELS>,
        run_adding: None,
        set_run_adding_gain: None,
        deactivate: None,
        cleanup: instance::cleanup::<CHANNELS>,
    }
}

/// The entry point that hosts look up: the plug-in at `index`, or null past the last.
#[unsafe(no_mangle)]
pub extern "C" fn ladspa_descriptor(index: c_ulong) -> Option<&'static Descriptor> {
    DESCRIPTORS.get(index as usize)
}
