//! The least of a LADSPA host.

use std::ffi::{c_ulong, c_void};

use garchkit_ladspa::{Descriptor, ladspa_descriptor};

pub struct Host {
    plugin: &'static Descriptor,
    handle: *mut c_void,
}

impl Host {
    pub fn new(channels: usize, rate_hz: u32) -> Option<Self> {
        Self::of_plugin(channels as c_ulong - 1, rate_hz)
    }

    pub fn of_plugin(index: c_ulong, rate_hz: u32) -> Option<Self> {
        let plugin = ladspa_descriptor(index)?;
        let handle = (plugin.instantiate)(plugin, rate_hz.into());
        (!handle.is_null()).then(|| Self { plugin, handle })
    }

    pub fn activate(&mut self) {
        // SAFETY: the handle is the plug-in's own.
        unsafe { (self.plugin.activate)(self.handle) }
    }

    /// Connects each buffer as both input and output, and returns the reported latency.
    pub fn run_in_place(
        &mut self,
        buffers: &mut [Vec<f32>],
        block_frames: usize,
        mut limit_db: f32,
    ) -> f32 {
        let (channels, frames, mut latency) = (buffers.len(), buffers[0].len(), 0.0);
        for start in (0..frames).step_by(block_frames) {
            // SAFETY: every port outlives the run, and each buffer holds the block.
            unsafe {
                let connect = |port: usize, data| {
                    (self.plugin.connect_port)(self.handle, port as c_ulong, data)
                };
                connect(0, &raw mut limit_db);
                connect(1, &raw mut latency);
                for (channel, buffer) in buffers.iter_mut().enumerate() {
                    let block = buffer[start..].as_mut_ptr();
                    connect(2 + channel, block);
                    connect(2 + channels + channel, block);
                }
                (self.plugin.run)(self.handle, block_frames.min(frames - start) as c_ulong);
            }
        }
        latency
    }

    pub fn run_unconnected(&mut self, frames: c_ulong) {
        // SAFETY: no port points anywhere.
        unsafe {
            (0..=self.plugin.port_count).for_each(|port| {
                (self.plugin.connect_port)(self.handle, port, std::ptr::null_mut())
            });
            (self.plugin.run)(self.handle, frames);
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again.
        unsafe { (self.plugin.cleanup)(self.handle) }
    }
}
