//! Taking the refracted branch at an interface, where a render would draw lots.

use super::Outcome;
use crate::optics::{Bsdf, Fresnel, Smooth};
use crate::simd::One;
use crate::wavefront::{Meeting, Path, Wave, touch};
use crate::world::{Shading, World};

/// What the wave made of one interface.
pub struct Passage {
    /// The path as it goes on.
    pub onward: Path<One>,
    pub outcome: Outcome,
    /// The winner on the far side.
    pub beyond: u32,
    pub reflectance: f32,
    /// The interface takes in the crossings up to this distance along the arriving ray.
    pub reach: f32,
}

impl Passage {
    /// Takes the path from the queue into which the wave has sorted it, unless it escaped.
    pub fn take(wave: &mut Wave<One>, world: &World) -> Option<Passage> {
        if !wave.paths.is_empty() {
            let onward = wave.paths.get(0).1;
            wave.paths.clear();
            let (beyond, reach) = (onward.media.winner.get(), onward.leg.near.get());
            return Some(Passage {
                onward,
                outcome: Outcome::Straight,
                beyond,
                reflectance: 0.0,
                reach,
            });
        }
        let meeting = at_bubble(wave, world).or_else(|| {
            Shading::ALL.into_iter().find_map(|shading| {
                let list = &mut wave.shaded[shading as usize];
                let meeting = (!list.is_empty()).then(|| wave.meetings.get(list, 0).1);
                list.clear();
                meeting
            })
        })?;
        Some(transmit(world, &meeting))
    }
}

/// A render crosses a lone sphere in closed form, which comes to the same as its two surfaces.
fn at_bubble(wave: &mut Wave<One>, world: &World) -> Option<Meeting<One>> {
    let (live, arrival) =
        (!wave.bubbles.is_empty()).then(|| wave.arrivals.get(&wave.bubbles, 0))?;
    wave.bubbles.clear();
    let path = arrival.path;
    let touch = touch(world, &path.leg, (arrival.distance, arrival.crossing), live);
    let medium = world.surface(touch.spot.member).medium;
    let (media_beyond, _) = path.media.cross(&world.media, medium, live);
    Some(Meeting { path, spot: touch.spot, from_front: live, beyond: touch.beyond, media_beyond })
}

fn transmit(world: &World, meeting: &Meeting<One>) -> Passage {
    let Meeting { path, .. } = *meeting;
    let (here, beyond) = (path.media.winner.get(), meeting.media_beyond.winner.get());
    let reach = (meeting.beyond - path.leg.origin).dot(path.leg.direction).get();
    if world.surface(meeting.spot.member).medium.get() == 0 {
        return Passage {
            onward: path,
            outcome: Outcome::Stopped,
            beyond: here,
            reflectance: 0.0,
            reach,
        };
    }
    let (side, ratio) = (meeting.side(world), (ior(world, beyond) / ior(world, here)).into());
    let reflectance = Fresnel::new(side.view.dot(side.shading).max(0.0), ratio).reflectance.get();
    // The highest random number refracts whenever any can.
    let away = Smooth { side, ratio }.scatter(1f32.next_down().into(), [0.0.into(); 2]);
    let outcome = if away.across.any() { Outcome::Refracted } else { Outcome::TotallyReflected };
    Passage {
        onward: meeting.onward(away.direction, away.across),
        outcome,
        beyond,
        reflectance,
        reach,
    }
}

pub fn ior(world: &World, medium: u32) -> f32 {
    world.media.get::<One>(medium.into()).ior.get()
}
