//! The parts of `ladspa.h` (version 1.1) that the plug-in uses.

use std::ffi::{c_char, c_int, c_ulong, c_void};

pub(crate) const PROPERTY_HARD_RT_CAPABLE: c_int = 0x4;

pub(crate) const PORT_INPUT: c_int = 0x1;
pub(crate) const PORT_OUTPUT: c_int = 0x2;
pub(crate) const PORT_CONTROL: c_int = 0x4;
pub(crate) const PORT_AUDIO: c_int = 0x8;

pub(crate) const HINT_BOUNDED_BELOW: c_int = 0x1;
pub(crate) const HINT_BOUNDED_ABOVE: c_int = 0x2;
pub(crate) const HINT_DEFAULT_MIDDLE: c_int = 0xC0;
pub(crate) const HINT_DEFAULT_0: c_int = 0x200;

/// `LADSPA_PortRangeHint`.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "ladspa.h documents the fields")]
pub struct PortRangeHint {
    pub hints: c_int,
    pub lower_bound: f32,
    pub upper_bound: f32,
}

/// `LADSPA_Descriptor`.
#[repr(C)]
#[allow(missing_docs, reason = "ladspa.h documents the fields")]
pub struct Descriptor {
    pub unique_id: c_ulong,
    pub label: *const c_char,
    pub properties: c_int,
    pub name: *const c_char,
    pub maker: *const c_char,
    pub copyright: *const c_char,
    pub port_count: c_ulong,
    pub port_descriptors: *const c_int,
    pub port_names: *const *const c_char,
    pub port_range_hints: *const PortRangeHint,
    pub implementation_data: *mut c_void,
    pub instantiate: extern "C" fn(*const Descriptor, c_ulong) -> *mut c_void,
    pub connect_port: unsafe extern "C" fn(*mut c_void, c_ulong, *mut f32),
    pub activate: unsafe extern "C" fn(*mut c_void),
    pub run: unsafe extern "C" fn(*mut c_void, c_ulong),
    pub run_adding: Option<unsafe extern "C" fn(*mut c_void, c_ulong)>,
    pub set_run_adding_gain: Option<unsafe extern "C" fn(*mut c_void, f32)>,
    pub deactivate: Option<unsafe extern "C" fn(*mut c_void)>,
    pub cleanup: unsafe extern "C" fn(*mut c_void),
}

// SAFETY: a descriptor points only at constants.
unsafe impl Sync for Descriptor {}
