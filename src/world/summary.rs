//! What a world holds, in words and as a hash.

use super::World;
use crate::scene::Camera;
use bytemuck::cast_slice;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

/// What a world holds.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// Bubbles included.
    pub spheres: usize,
    /// After repair.
    pub triangles: usize,
    /// Emissive objects and the environment included.
    pub lights: usize,
    /// The memory that the tree takes.
    pub bvh_bytes: usize,
    /// Winner first.
    pub media: Vec<MediumSummary>,
}

/// A medium and its place among the others.
#[derive(Clone, Debug, Serialize)]
pub struct MediumSummary {
    /// That of its material, or of its object if it has no priority.
    pub name: String,
    /// The lowest wins an overlap.
    pub rank: u32,
    /// As the scene gives it; for bubbles, that of their host.
    pub priority: u32,
    /// Its index of refraction.
    pub ior: f32,
}

impl World {
    /// Counts of what the world holds, and the ranking of its media.
    pub fn summary(&self) -> Summary {
        Summary {
            spheres: self.primitives.spheres.len(),
            triangles: self.primitives.triangles.len(),
            lights: self.lights.count(),
            bvh_bytes: self.bvh.bytes(),
            media: self.ranked.clone(),
        }
    }

    /// A hash of all that shapes an image: the geometry, materials and lights, the background and
    /// this camera.
    pub fn fingerprint_with(&self, camera: Camera) -> u64 {
        // Stored files hold this hash, so a camera with no shift is written without that field.
        let camera = format!("{:?}", self.recentred(camera)).replace(" shift: [0.0, 0.0],", "");
        let mut hash = Xxh3::with_seed(self.fingerprint());
        hash.update(camera.as_bytes());
        self.compositing.add_to(&mut hash);
        hash.digest()
    }

    /// A hash of the geometry, materials and lights.
    pub fn fingerprint(&self) -> u64 {
        let primitives = &self.primitives;
        let geometry = [
            cast_slice(&primitives.triangles),
            cast_slice(&primitives.spheres),
            &primitives.tags[..],
        ];
        let mut hash = Xxh3::new();
        for words in geometry
            .into_iter()
            .chain([self.surfaces.words()])
            .chain(self.media.words())
            .chain(self.material_table.words())
            .chain(self.lights.words())
            .chain((!self.lights.spots.is_empty()).then(|| self.lights.spots.words()))
        {
            hash.update(&(words.len() as u64).to_le_bytes());
            hash.update(cast_slice::<u32, u8>(words));
        }
        hash.digest()
    }
}
