//! Shading true hits: sampling a light, and choosing the next direction.

use super::steer::steer;
use super::{Flow, History, Landing, Leg, Meeting, Path, Wave};
use crate::math::Vector;
use crate::optics::{Blend, Bsdf, Lambert, Scattered, Side, Smooth};
use crate::sampling::Draw;
use crate::simd::{Float, Int, Lanes, Mask, inlined, kernel};
use crate::world::{Shading, World};

/// A metal or dielectric up to this rough makes caustics. Past it, light sampling does better.
pub const FOCUSING_ALPHA: f32 = 0.2;
/// A reflection that is rougher than this shows no detail.
const BLURRING_ALPHA: f32 = 0.08;

impl<L: Lanes> Meeting<L> {
    #[inline(always)]
    pub fn side(&self, world: &World) -> Side<L> {
        let sign = self.from_front.select(Float::splat(1.0), (-1.0).into());
        let (geometric, shading) = (self.spot.outward, world.coatings.normal(&self.spot));
        Side::new(-self.path.leg.direction, geometric.times_sign(sign), shading.times_sign(sign))
    }

    /// The path as it leaves in a direction, on this side or across.
    #[inline(always)]
    pub fn onward(&self, direction: Vector<L>, across: Mask<L>) -> Path<L> {
        let origin = across.select(self.beyond, self.spot.point);
        Path {
            leg: Leg { after: self.spot.primitive << 1 | 1, ..Leg::new(origin, direction) },
            media: across.select(self.media_beyond, self.path.media),
            bounces: self.path.bounces + 1,
            ..self.path
        }
    }

    /// The index beyond over the index on this side.
    #[inline(always)]
    fn ratio(&self, world: &World) -> Float<L> {
        world.media.get(self.media_beyond.winner).ior / world.media.get(self.path.media.winner).ior
    }

    #[inline(always)]
    fn blend(&self, world: &World, shading: Shading) -> Blend<L> {
        let (side, coating) = (self.side(world), world.coatings.of(&self.spot));
        if shading == Shading::Rough {
            return Blend::dielectric(side, coating.roughness, self.ratio(world), coating.frost);
        }
        let colour = world.coatings.colour(&self.spot);
        match shading {
            Shading::Metal => Blend::metal(side, coating.roughness, colour),
            _ => {
                // Under water a coat all but loses its shine.
                let ratio = coating.ior / world.media.get(self.path.media.winner).ior;
                Blend::glossy(side, coating.roughness, ratio.max(1.0), colour)
            }
        }
    }
}

impl<L: Lanes> Wave<'_, L> {
    /// Scatters the paths at one kind of surface. An emitter ends them.
    pub fn scatter(&mut self, shading: Shading) {
        let world = self.world;
        match shading {
            Shading::Polished => self.scatter_with(
                shading,
                inlined!(|meeting| Smooth {
                    side: meeting.side(world),
                    ratio: meeting.ratio(world)
                }),
            ),
            Shading::Diffuse => self.scatter_with(
                shading,
                inlined!(|meeting| Lambert {
                    side: meeting.side(world),
                    colour: world.coatings.colour(&meeting.spot)
                }),
            ),
            Shading::Rough | Shading::Glossy | Shading::Metal => {
                self.scatter_with(shading, inlined!(|meeting| meeting.blend(world, shading)));
            }
            Shading::Emissive => {}
        }
        self.shaded[shading as usize].clear();
    }

    fn scatter_with<B: Bsdf<L>>(&mut self, shading: Shading, bsdf_at: impl Fn(&Meeting<L>) -> B) {
        kernel!(L, {
            for at in self.shaded[shading as usize].groups::<L>() {
                let (live, meeting) = self.meetings.get(&self.shaded[shading as usize], at);
                self.bounce(&meeting, &bsdf_at(&meeting), shading, live);
            }
        });
    }

    #[inline(always)]
    fn bounce<B: Bsdf<L>>(
        &mut self,
        meeting: &Meeting<L>,
        bsdf: &B,
        shading: Shading,
        live: Mask<L>,
    ) {
        let Path { sampler, bounces, throughput, .. } = meeting.path;
        let mut scattered = bsdf
            .scatter(sampler.number(bounces, Draw::Lobe), sampler.pair(bounces, Draw::Direction));
        let mut steering = Float::splat(1.0);
        if let Flow::FromLights { rebound: Some(aim) } = self.flow
            && B::SPREADS
            && shading.has_opaque_base()
        {
            steering = steer(&mut scattered, bsdf, meeting, aim);
        }
        let mut path = meeting.onward(scattered.direction, scattered.across);
        let roughness =
            if B::SPREADS { self.world.coatings.of(&meeting.spot).roughness } else { 0.0.into() };
        let focuses = Mask::splat(!shading.has_opaque_base()) & roughness.le(FOCUSING_ALPHA);
        path.history = after(path.history, &scattered, focuses, roughness, shading);
        path.throughput = throughput * scattered.weight;
        path.density = 0.0.into();
        match self.flow {
            Flow::FromLights { .. } => {
                path.scale = path.scale * steering * bsdf.side().adjoint(scattered.direction)
            }
            Flow::FromCamera { .. } if B::SPREADS => {
                path.density =
                    scattered.sharp.select(0.0.into(), bsdf.respond(scattered.direction).density);
                let lit = live & bounces.lt(self.max_bounces);
                self.sample_light(meeting, bsdf, lit, focuses.select(path.history, 0.into()));
                self.land(meeting, bsdf, shading, lit);

                let opaque = Mask::splat(shading.has_opaque_base());
                let guides = (opaque | path.history.has(History::BLURRED))
                    & !path.history.has(History::GUIDED);
                let albedo = if shading == Shading::Glossy {
                    throughput * bsdf.diffuse_albedo()
                } else {
                    path.throughput
                };
                self.samples.guide(live & guides, path.slot, albedo, bsdf.side().shading);
                path.history = guides.select(path.history | History::GUIDED, path.history);
            }
            Flow::FromCamera { .. } => {}
        }
        self.go_on(live, path);
    }

    #[inline(always)]
    fn land(&mut self, meeting: &Meeting<L>, bsdf: &impl Bsdf<L>, shading: Shading, live: Mask<L>) {
        if shading.has_opaque_base()
            && matches!(self.flow, Flow::FromCamera { by_photons: [_, ..], .. })
        {
            let landing = Landing {
                point: meeting.spot.point,
                normal: bsdf.side().geometric,
                weight: meeting.path.weight(self.world) * bsdf.diffuse_albedo(),
                slot: meeting.path.slot,
            };
            self.landings.push(live, landing);
        }
    }

    /// Queues scattered paths for their next ray, but for those that roulette or the limit ends.
    #[inline(always)]
    pub fn go_on(&mut self, live: Mask<L>, mut path: Path<L>) {
        let truncated = live & path.bounces.gt(self.max_bounces);
        self.counters.truncated_paths += truncated.count() as u64;
        self.counters.bounces += (live & !truncated).count() as u64;
        let alive = path.roulette(live & !truncated);
        self.paths.push(alive, path);
    }
}

/// A path's history after a bounce.
#[inline(always)]
fn after<L: Lanes>(
    history: Int<L>,
    scattered: &Scattered<L>,
    focuses: Mask<L>,
    roughness: Float<L>,
    shading: Shading,
) -> Int<L> {
    let anchors = scattered.diffuse & Mask::splat(shading.has_opaque_base());
    let reset = history & !(History::CAUSTIC | History::GLINTED);
    let history = focuses
        .select(history | History::FOCUSED, anchors.select(reset | History::ANCHORED, reset));
    (scattered.diffuse | roughness.gt(BLURRING_ALPHA)).select(history | History::BLURRED, history)
}
