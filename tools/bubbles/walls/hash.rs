//! Spheres that must not touch, in a spatial hash (Teschner et al. 2003).

use super::super::rejection::touch;
use crate::geometry::Sphere;
use ultraviolet::Vec3;

const END: u32 = u32::MAX;

pub struct SphereHash {
    pub spheres: Vec<Sphere>,
    /// For each bucket, its last link. The length is a power of two.
    heads: Vec<u32>,
    /// A sphere is linked into the bucket of each cell that it reaches. A link holds the sphere's
    /// number and the bucket's link before it.
    links: Vec<[u32; 2]>,
    width: f32,
    gap: f32,
}

impl SphereHash {
    /// For at most `count` spheres of a typical `radius` on an `area`.
    pub fn new(count: usize, radius: f64, area: f64, gap: f64) -> Self {
        let width = (3.0 * (area / count as f64).sqrt()).max(8.0 * (radius + gap));
        let buckets = ((4.0 * area / (width * width)) as usize).clamp(64, 1 << 26);
        let heads = vec![END; buckets.next_power_of_two()];
        Self { spheres: Vec::new(), heads, links: Vec::new(), width: width as f32, gap: gap as f32 }
    }

    /// Adds a sphere, unless it touches one that is there.
    pub fn add(&mut self, sphere: Sphere) -> bool {
        let buckets = self.buckets(&sphere);
        for bucket in buckets.clone() {
            let mut link = self.heads[bucket];
            while link != END {
                let other;
                [other, link] = self.links[link as usize];
                if touch(&sphere, &self.spheres[other as usize], self.gap) {
                    return false;
                }
            }
        }
        for bucket in buckets {
            let before = std::mem::replace(&mut self.heads[bucket], self.links.len() as u32);
            self.links.push([self.spheres.len() as u32, before]);
        }
        self.spheres.push(sphere);
        true
    }

    fn buckets(&self, sphere: &Sphere) -> impl Iterator<Item = usize> + Clone + use<> {
        let (centre, reach) = (Vec3::from(sphere.centre), sphere.radius * 1.03 + self.gap);
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let cell = |offset: f32| ((centre[axis] + offset) / self.width).floor() as i64;
            cell(-reach)..cell(reach) + 1
        });
        let mask = self.heads.len() - 1;
        let rows = zs.flat_map(move |z| ys.clone().map(move |y| y * 19_349_663 + z * 83_492_791));
        rows.flat_map(move |row| xs.clone().map(move |x| (row + x) as usize & mask))
    }
}
