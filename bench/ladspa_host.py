"""The least of a LADSPA host, so that the plug-in can be timed without a real host's own cost."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_ulong, c_void_p

import numpy as np
from numpy.typing import NDArray

BLOCK_SAMPLES = 4096
MAX_ATTENUATION_DB = 50
# The bits of LADSPA_PortDescriptor.
INPUT, AUDIO = 0x1, 0x8


class Descriptor(ctypes.Structure):
    """LADSPA_Descriptor of ladspa.h."""

    _fields_ = (
        ("unique_id", c_ulong),
        ("label", c_char_p),
        ("properties", c_int),
        ("name_maker_copyright", c_char_p * 3),
        ("port_count", c_ulong),
        ("port_descriptors", POINTER(c_int)),
        ("port_names_hints_data", c_void_p * 3),
        ("instantiate", CFUNCTYPE(c_void_p, c_void_p, c_ulong)),
        ("connect_port", CFUNCTYPE(None, c_void_p, c_ulong, c_void_p)),
        ("activate", CFUNCTYPE(None, c_void_p)),
        ("run", CFUNCTYPE(None, c_void_p, c_ulong)),
        ("run_adding_gain_deactivate", c_void_p * 3),
        ("cleanup", CFUNCTYPE(None, c_void_p)),
    )


def load_mono(library_path: str) -> Descriptor:
    """Return the library's first plug-in."""
    describe = ctypes.CDLL(library_path).ladspa_descriptor
    describe.restype = POINTER(Descriptor)
    descriptor: Descriptor = describe(c_ulong(0)).contents
    return descriptor


def process(plugin: Descriptor, audio: NDArray[np.float32], rate_hz: int) -> NDArray[np.float32]:
    """Run mono audio through a new instance of the plug-in, block by block."""
    output = np.empty_like(audio)
    controls = np.full(plugin.port_count, MAX_ATTENUATION_DB, np.float32)
    instance = plugin.instantiate(ctypes.addressof(plugin), rate_hz)
    buffers = []
    for port, kind in enumerate(plugin.port_descriptors[: plugin.port_count]):
        if kind & AUDIO:
            buffers.append((port, (audio if kind & INPUT else output).ctypes.data))
        else:
            plugin.connect_port(instance, port, controls[port:].ctypes.data)
    plugin.activate(instance)
    connect, run = plugin.connect_port, plugin.run
    for start in range(0, len(audio), BLOCK_SAMPLES):
        for port, address in buffers:
            connect(instance, port, address + start * audio.itemsize)
        run(instance, min(BLOCK_SAMPLES, len(audio) - start))
    plugin.cleanup(instance)
    return output
