//! Sending paths straight through surfaces that they are not to see.

use super::spawn::sphere_error;
use super::{Interaction, Path, RaySegment, Wave};
use crate::simd::{IndexList, Int, Lanes, Mask, Record, kernel};

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    /// Between [`Self::resolve_media`] and shading, takes the paths for which `is_unseen` holds at
    /// an object, and queues them for their next ray from beyond it. That costs no bounce.
    /// `amend` sees each interaction that is passed, and the path that goes on.
    pub fn pass_unseen(
        &mut self,
        is_unseen: impl Fn(&Path<L, P>, Int<L>) -> Mask<L>,
        amend: impl Fn(&Interaction<L, P>, &mut Path<L, P>),
    ) {
        let world = self.world;
        kernel!(L, {
            for list in &mut self.shaded {
                let all: IndexList = std::mem::take(list);
                for at in all.groups::<L>() {
                    let (live, interaction) = self.interactions.get(&all, at);
                    let Interaction { path, at, .. } = interaction;
                    let passes = live & is_unseen(&path, at.object);
                    list.push(live & !passes, self.interactions.put(interaction));
                    let onward = interaction.spawn(path.ray.direction, Mask::splat(true));
                    let mut onward = Path { bounces: path.bounces, ..onward };
                    amend(&interaction, &mut onward);
                    self.paths.push(passes, onward);
                }
            }
            let all = std::mem::take(&mut self.bubbles);
            for at in all.groups::<L>() {
                let (live, hit) = self.hits.get(&all, at);
                let (ray, primitive) = (hit.path.ray, hit.crossing.primitive());
                let passes = live & is_unseen(&hit.path, world.primitives.tag(primitive).object());
                self.bubbles.push(live & !passes, self.hits.put(hit));

                let sphere = world.primitives.sphere(primitive);
                let entry = sphere.normal_at_hit(ray.origin, ray.direction, Mask::splat(true));
                let exit =
                    ray.direction.mul_add(entry.dot(ray.direction) * -2.0, entry).normalized();
                let origin = exit.mul_add(sphere.radius + sphere_error(&sphere), sphere.centre);
                let ray =
                    RaySegment { after: hit.crossing, ..RaySegment::new(origin, ray.direction) };
                self.paths.push(passes, Path { ray, ..hit.path });
            }
        });
    }
}
