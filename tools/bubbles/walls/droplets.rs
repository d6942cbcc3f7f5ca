//! Condensation: spheres sunk into a surface, so that what shows of each is a spherical cap.

use super::super::amount::Amount;
use super::super::host::GAP;
use super::super::random::StreamKey;
use super::super::sizes::Sizes;
use super::super::{Droplets, Host};
use super::cover::Cover;
use super::sites::{Site, Sites};
use super::space::Solids;
use crate::accel::{Bvh, PrimitiveSet, Ray, Splits, Triangle};
use crate::error::{Error, Result};
use crate::geometry::{Sphere, SphereList};
use crate::math::{Bounds, single};
use crate::progress::Progress;
use ultraviolet::DVec3;

const DEFAULT_SPREAD: f64 = 0.5;
/// By default they cover at most this share of the outside, with a radius of at most this share of
/// the diagonal of the object's box.
const COVERAGE: f64 = 0.25;
const LARGEST: f64 = 0.005;
/// How far a centre is below the surface, in radii: the cosine of a contact angle of 65 degrees.
const SINK: f64 = 0.42;
/// The share of a wall's thickness that a droplet may reach into.
const DEEPEST: f64 = 0.9;

/// Covers the outside of some surfaces with droplets, which touch no other droplet. The surfaces
/// need not be closed. There are none within the solids `covers`.
///
/// Each is a sphere that is partly sunk into its surface, which must displace that part. Fails if
/// they do not fit, and then says how many would.
///
/// ```
/// use frazil::bubbles::{Droplets, Host, condense};
///
/// let ball = Host::Ball { centre: [0.0; 3].into(), radius: 3.0 };
/// assert_eq!(condense(&[ball], &Droplets::new(500), &[], &())?.spheres.len(), 500);
/// # Ok::<(), frazil::Error>(())
/// ```
pub fn condense(
    surfaces: &[Host],
    droplets: &Droplets,
    covers: &[Host],
    progress: &dyn Progress,
) -> Result<SphereList> {
    droplets.check()?;
    let bounds = surfaces.iter().map(Host::bounds).fold(Bounds::EMPTY, Bounds::join);
    let (origin, size) = (bounds.recentring_origin(), bounds.size().mag());
    let sites = Sites::new(surfaces.to_vec(), origin, Bounds::of([DVec3::zero()]).grown(f64::MAX));
    if !sites.area().is_normal() {
        return Err(Error::Invalid("droplets need a surface that has some area".into()));
    }
    let outside = Outside {
        bvh: bvh(surfaces, origin, progress)?,
        covers: Solids::new(covers, origin),
        gap: GAP * size,
        levels: [bounds.min.y, droplets.below.unwrap_or(f64::INFINITY)].map(|y| y - origin.y),
    };
    let area = sites.area_where(|site| outside.seat(site, outside.gap).is_some());
    let sizes = Sizes::new(droplets.spread.unwrap_or(DEFAULT_SPREAD));
    let attempt = |amount: Amount| {
        let count = amount.count(|| 1.0);
        let fitted = || Cover::radius_to_cover(COVERAGE, area, count, sizes).min(LARGEST * size);
        let cover = Cover {
            sites: &sites,
            area,
            radius: [droplets.radius.unwrap_or_else(fitted); 2],
            sizes,
            gap: outside.gap,
            key: StreamKey(droplets.seed),
            task: "placing droplets",
        };
        cover.place(count, |site, radius| outside.seat(site, radius), progress)
    };
    let spheres = Amount::Count(droplets.count).place(["droplets", "on the object"], attempt)?;
    Ok(SphereList { origin, spheres })
}

struct Outside<'a> {
    bvh: Bvh,
    covers: Solids<'a>,
    gap: f64,
    /// The height of the object's foot, and that above which it is dry.
    levels: [f64; 2],
}

impl Outside<'_> {
    /// The centre of a droplet at a site. The outside is the side from which the normal meets
    /// nothing more of the object, which keeps a cup's inner wall dry however its faces are wound.
    fn seat(&self, Site { point, normal, .. }: Site, radius: f64) -> Option<DVec3> {
        if point.y > self.levels[1] {
            return None;
        }
        let [ahead, behind] = [normal, -normal].map(|direction| {
            let ray = Ray::new(single(point + direction * self.gap), single(direction));
            self.bvh.crossings(ray).next().map(|hit| f64::from(hit.distance))
        });
        let (normal, thickness) = match (ahead, behind) {
            (None, behind) => (normal, behind.unwrap_or(f64::INFINITY)),
            (Some(ahead), None) => (-normal, ahead),
            (Some(_), Some(_)) => return None,
        };
        let is_foot = normal.y < -0.999 && point.y < self.levels[0] + self.gap;
        let centre = point - normal * (SINK * radius).min(DEEPEST * thickness - radius);
        (!is_foot && !self.covers.contain(centre + normal * radius)).then_some(centre)
    }
}

fn bvh(surfaces: &[Host], origin: DVec3, progress: &dyn Progress) -> Result<Bvh> {
    let (mut triangles, mut spheres) = (Vec::<Triangle>::new(), Vec::new());
    for surface in surfaces {
        match *surface {
            Host::Mesh(mesh) => triangles.extend(
                (0..mesh.triangles.len()).map(|at| mesh.corners(at).map(|it| single(it - origin))),
            ),
            Host::Ball { centre, radius } => {
                spheres.push(Sphere { centre: single(centre - origin), radius: radius as f32 });
            }
        }
    }
    Bvh::build_with(PrimitiveSet::new(&triangles, &spheres), Splits::None, progress)
}
