//! The tools: OBJ import, sphere lists and the bubble generator.
