//! What a pilot render writes down. Importance and light are relative to the brightness of the
//! image around the path's pixel.

/// A vertex of a camera path.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Visit {
    pub object: u32,
    pub point: [f32; 3],
    pub importance: f32,
}

/// A merge with a caustic photon.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Merge {
    pub photon: u32,
    /// The square of the light that it brought, summed over the photons that it stood for.
    pub moment: f32,
    /// Its MIS weight by the balance heuristic.
    pub weight: f32,
    /// Whether every sample of the pixel sees the same photons.
    pub is_primary: bool,
}

/// A read of the radiance cache.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Read {
    pub cell: u32,
    pub importance: f32,
}

/// What one photon added to a bin of the cache.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Deposit {
    pub photon: u32,
    pub cell: u32,
    pub radiance: f32,
    /// The part of it that paths would hardly find.
    pub of_tiny_lights: f32,
}

#[derive(Default)]
pub struct CameraLog {
    pub visits: Vec<Visit>,
    pub merges: Vec<Merge>,
    pub reads: Vec<Read>,
    pub rough_vertices: usize,
}

impl CameraLog {
    pub fn append(&mut self, mut more: Self) {
        self.visits.append(&mut more.visits);
        self.merges.append(&mut more.merges);
        self.reads.append(&mut more.reads);
        self.rough_vertices += more.rough_vertices;
    }
}

/// The entries in an order that does not depend on the threads. Those with a NaN are dropped.
pub(super) fn sorted<T: Copy + PartialOrd>(entries: &[T]) -> Vec<T> {
    let mut entries: Vec<T> =
        entries.iter().copied().filter(|entry| entry.partial_cmp(entry).is_some()).collect();
    entries.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    entries
}
