//! Taking paths through lone spheres in closed form.

use super::spawn::sphere_error;
use super::{Path, RaySegment, Transport, Wave};
use crate::optics::through_bubble;
use crate::sampling::Dimension;
use crate::simd::{Lanes, Mask, Record, kernel};

impl<L: Lanes, P: Record<L>> Wave<'_, L, P> {
    pub fn scatter_at_bubbles(&mut self, transport: &mut impl Transport<L, Payload = P>) {
        let world = self.world;
        kernel!(L, {
            for at in self.bubbles.groups::<L>() {
                let (live, hit) = self.hits.get(&self.bubbles, at);
                let (mut path, primitive) = (hit.path, hit.crossing.primitive());
                let (ray, sphere) = (path.ray, world.primitives.sphere(primitive));
                let medium = world.surface(world.primitives.tag(primitive).object()).medium;
                path.disperse(world, medium);
                let eta = path.ior_of(world, medium) / path.ior(world);
                let normal = sphere.normal_at_hit(ray.origin, ray.direction, Mask::splat(true));
                let number = path.sampler.number(path.bounces, Dimension::Lobe);
                let exit = through_bubble(ray.direction, normal, eta, number, live);

                let origin =
                    exit.normal.mul_add(sphere.radius + sphere_error(&sphere), sphere.centre);
                let inside = exit.inside * sphere.radius;
                let mut onward = Path {
                    ray: RaySegment {
                        after: hit.crossing,
                        ..RaySegment::new(origin, exit.direction)
                    },
                    throughput: world.media.absorb(path.throughput, medium, inside),
                    bounces: path.bounces + exit.bounces,
                    ..path
                };
                transport.leave_bubble(&hit, normal, &mut onward, live);
                let (alive, onward) = self.survivors(live, onward, transport);
                self.paths.push(alive, onward);
            }
        });
        self.bubbles.clear();
    }
}
