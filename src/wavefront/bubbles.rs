//! Taking paths through lone spheres in closed form.

use super::touch::sphere_error;
use super::{Arrival, History, Leg, Path, Wave};
use crate::optics::through_bubble;
use crate::sampling::Draw;
use crate::simd::{Lanes, Mask, kernel};

impl<L: Lanes> Wave<'_, L> {
    /// The paths that it appends have the crossing of their bubble as their leg's `after`.
    pub fn scatter_at_bubbles(&mut self) {
        kernel!(L, {
            for at in self.bubbles.groups::<L>() {
                let (live, arrival) = self.arrivals.get(&self.bubbles, at);
                self.pass_through(arrival, live);
            }
        });
        self.bubbles.clear();
    }

    #[inline(always)]
    fn pass_through(&mut self, arrival: Arrival<L>, live: Mask<L>) {
        let (world, path) = (self.world, arrival.path);
        let ball = world.primitives.balls(arrival.primitive());
        let medium = world.surface(world.primitives.tag(arrival.primitive()).member()).medium;
        let ratio = world.media.get(medium).ior / world.media.get(path.media.winner).ior;
        let normal = ball.normal_at_hit(path.leg.origin, path.leg.direction, Mask::splat(true));
        let number = path.sampler.number(path.bounces, Draw::Lobe);
        let away = through_bubble(path.leg.direction, normal, ratio, number, live);

        // A hollow shows as itself, while a lens shows what lies behind it.
        let guides = live & ratio.lt(1.0) & !path.history.has(History::GUIDED);
        self.samples.guide(guides, path.slot, path.throughput, normal);
        let history = path.history | History::FOCUSED | History::PAST_A_BUBBLE;
        let origin = away.normal.mul_add(ball.radius + sphere_error(&ball), ball.centre);
        let onward = Path {
            leg: Leg { after: arrival.crossing, ..Leg::new(origin, away.direction) },
            throughput: world.media.absorb(path.throughput, medium, away.inside * ball.radius),
            bounces: path.bounces + away.bounces,
            history: guides.select(history | History::GUIDED, history),
            density: 0.0.into(),
            ..path
        };
        self.go_on(live, onward);
    }
}
