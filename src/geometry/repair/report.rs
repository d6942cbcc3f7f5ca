//! The account of what a repair changed.

use std::fmt;

/// What [`repair`](super::repair) changed. It displays as a list, such as "1 hole capped".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repairs {
    /// Faces dropped because two of their corners coincide.
    pub collapsed_faces: usize,
    /// Faces dropped because others cover the same surface.
    pub repeated_faces: usize,
    /// Near misses between vertices, and T-junctions, that were joined.
    pub cracks: usize,
    /// Holes that were capped.
    pub holes: usize,
    /// Pieces dropped because they enclose nothing, or because their caps would cross them.
    pub flat_pieces: usize,
    /// Faces whose winding was reversed.
    pub turned_faces: usize,
}

impl Repairs {
    /// Whether the mesh had no holes. Cracks too fine to see are not holes.
    pub fn was_closed(&self) -> bool {
        self.holes == 0
    }
}

impl fmt::Display for Repairs {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            (self.holes, "hole", "capped"),
            (self.cracks, "crack", "sewn"),
            (self.turned_faces, "face", "turned over"),
            (self.repeated_faces, "repeated face", "dropped"),
            (self.collapsed_faces, "collapsed face", "dropped"),
            (self.flat_pieces, "flat piece", "dropped"),
        ];
        let phrase = |&(count, noun, verb): &(usize, &str, &str)| {
            format!("{count} {noun}{} {verb}", if count == 1 { "" } else { "s" })
        };
        let done: Vec<String> = counts.iter().filter(|entry| entry.0 > 0).map(phrase).collect();
        out.write_str(&if done.is_empty() { "nothing to repair".into() } else { done.join(", ") })
    }
}
