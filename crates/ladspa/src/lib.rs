//! garchkit's speech enhancer as a LADSPA plug-in.
