//! Renders in parts.
