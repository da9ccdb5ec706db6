//! Safe file writing, and tables that keep text as text.
