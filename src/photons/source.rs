//! Tracing one pass of caustic photons, or filling one radiance cache.

use super::beams::{BeamTree, MergeRadius};
use super::cache::{Cells, Clouds, Deposits, PixelFootprint};
use super::learning::Deposit;
use super::mis::trust_by_light;
use super::tracer::PhotonPass;
use super::transport::{CacheGoal, Goal, PassOutput};
use super::tree::PhotonTree;
use super::{
    Cache, CacheStrategy, Caustics, EmissionGuide, Lighting, PhotonPopulation, PhotonSequence,
};
use crate::error::Result;
use crate::memory::check_room;
use crate::progress::Progress;
use crate::simd::One;
use crate::wavefront::{Counters, TraceSettings};
use crate::world::{World, WorldObject};
use std::sync::Arc;

/// MIS counts caustic photons as this share of their number. The samples of a pixel are stratified,
/// which makes them better than their number says, and a merge blurs where a path does not.
const DISCOUNT: f32 = 0.5;

/// All that tracing photons needs of a render.
pub struct PhotonSource<'a> {
    pub settings: TraceSettings<'a>,
    pub pixel: PixelFootprint,
    clouds: Option<Arc<Clouds>>,
    widest_merge: Vec<u32>,
}

/// Some photons to trace.
pub struct TraceRequest<'a> {
    pub sequence: PhotonSequence,
    pub counters: &'a mut Counters,
    pub progress: &'a dyn Progress,
}

impl<'a> PhotonSource<'a> {
    pub fn new(settings: TraceSettings<'a>, pixel: PixelFootprint) -> Self {
        let world = settings.world;
        let widest_merge =
            world.objects.iter().map(|object| widest_merge(object).to_bits()).collect();
        Self { settings, pixel, clouds: Clouds::find(world, pixel).map(Arc::new), widest_merge }
    }

    /// The clouds in about this many bins, if there are any.
    pub fn cells(&self, bins: f64) -> Option<Arc<Cells>> {
        Some(Arc::new(Cells::new(self.settings.world, self.clouds.clone()?, bins)))
    }

    pub fn lighting<'b>(
        &'b self,
        caustics: Option<&'b Caustics>,
        cache: Option<&'b Cache>,
    ) -> Lighting<'b> {
        Lighting {
            caustics,
            cache,
            pixel: self.pixel,
            widest_merge: &self.widest_merge,
            is_logged: false,
        }
    }

    /// Traces a pass of caustic photons, which `samples` of each pixel will see along with `cache`.
    pub fn caustics(
        &self,
        photons: &PhotonPopulation,
        (radius, samples): (MergeRadius, u32),
        cache: Option<&Cache>,
        request: TraceRequest,
    ) -> Result<Caustics> {
        let TraceRequest { sequence, counters, progress } = request;
        let kept = (sequence.count as f32 * photons.kept_each) as u64;
        check_room("the photons", kept * BeamTree::BYTES_PER_PHOTON as u64)?;
        let weighed_as = DISCOUNT * sequence.count as f32 / samples as f32;
        let (guide, goal) =
            (&photons.guide, Goal::Caustics(cache.map(|cache| &*cache.cells), radius));
        let pass =
            PhotonPass { settings: self.settings, guide, goal, sequence, weighed_as, progress };
        let PassOutput { photons, beams, .. } = pass.trace(counters)?;
        let (tree, beams) = (PhotonTree::new(photons), PhotonTree::new(beams));
        Ok(Caustics { tree, beams, guide: guide.clone(), weighed_as, radius })
    }

    /// Fills a cache. Returns each deposit too, if they are to be logged.
    pub fn cache(
        &self,
        strategy: &CacheStrategy,
        cells: Arc<Cells>,
        is_logged: bool,
        request: TraceRequest,
    ) -> Result<(Cache, Vec<Deposit>)> {
        let TraceRequest { sequence, counters, progress } = request;
        let CacheStrategy { photons: PhotonPopulation { guide, .. }, clouds, trust, survival } =
            strategy.clone();
        check_room(
            "the photons' cache",
            (cells.count() * cells.bins_each() * Deposits::BYTES_PER_BIN) as u64,
        )?;
        let (weighed_as, trust) =
            (sequence.count as f32, trust_by_light(self.settings.world, trust));
        let deposits = Deposits::new(&cells, usual_power(self.settings.world, &guide, sequence));
        let goal = CacheGoal { deposits, clouds: &clouds, trust: &trust, is_logged };
        let pass = PhotonPass {
            settings: self.settings,
            guide: &guide,
            goal: Goal::Cache(&goal),
            sequence,
            weighed_as,
            progress,
        };
        let log = pass.trace(counters)?.deposits;
        let radiance = goal.deposits.finish();
        Ok((Cache { cells, radiance, guide, clouds, weighed_as, trust, survival }, log))
    }
}

/// The largest radius of a merge on an object. A disc that hangs over the edges of its surface
/// finds too few photons, so it is kept to a small part of the object's width.
fn widest_merge(object: &WorldObject) -> f32 {
    (object.width() / 12.0) as f32
}

/// The median power of a photon as it is emitted.
fn usual_power(world: &World, guide: &EmissionGuide, sequence: PhotonSequence) -> f32 {
    let power =
        |number: u32| guide.emit::<One>(world, sequence.sampler(number.into())).power.mean().get();
    let mut powers: Vec<f32> = (0..64).map(power).filter(|power| power.is_normal()).collect();
    powers.sort_by(f32::total_cmp);
    powers.get(powers.len() / 2).map_or(1.0, |median| median / sequence.count as f32)
}
