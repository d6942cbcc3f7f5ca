//! The bubble generator.
