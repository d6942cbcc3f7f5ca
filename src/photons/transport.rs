//! What a photon does at each vertex: adjoint scattering (Veach 1997, chapter 5), and leaving its
//! power for a merge or in the radiance cache.

use super::beams::{BEAM_WORDS, MergeRadius, PhotonBeam};
use super::cache::{Arrivals, Cells, Deposits};
use super::learning::Deposit;
use super::mis::{
    EVEN_DENSITY, Lobe, PhotonWeights, STEERED, cache_weight, glint_density, hypotenuse,
    steering_gain,
};
use super::tree::{PHOTON_WORDS, Photon};
use crate::accel::PrimitiveId;
use crate::math::Vector;
use crate::optics::{Bsdf, BsdfSample};
use crate::sampling::{Aim, AimedRay, Dimension};
use crate::simd::{Float, Int, Lanes, MAX_WIDTH, Mask, Record, inlined, kernel, record};
use crate::wavefront::{Interaction, Path, PathHit, PathObserver, Transport, Vertex};
use crate::world::{Shading, World};

/// At grazing angles the adjoint BSDF has no bound, and photons would be fireflies.
const MOST_GAIN: f32 = 8.0;

#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// Photons are kept at rough vertices and as beams, and end at the spheres where paths read the
    /// cache.
    Caustics(Option<&'a Cells>, MergeRadius),
    Cache(&'a CacheGoal<'a>),
}

/// Photons leave their power at each sphere, and are steered at `clouds` off diffuse surfaces.
pub struct CacheGoal<'a> {
    pub deposits: Deposits<'a>,
    pub clouds: &'a Aim,
    /// For each light, the bits of the `f32` trust in the cache.
    pub trust: &'a [u32],
    /// Whether to list each deposit, for the pilot to learn from.
    pub is_logged: bool,
}

/// What photons have left, in no order.
#[derive(Default)]
pub struct PassOutput {
    pub photons: Vec<[u32; PHOTON_WORDS]>,
    pub beams: Vec<[u32; BEAM_WORDS]>,
    pub deposits: Vec<Deposit>,
}

impl PassOutput {
    pub fn append(&mut self, mut more: Self) {
        self.photons.append(&mut more.photons);
        self.beams.append(&mut more.beams);
        self.deposits.append(&mut more.deposits);
    }
}

record! {
    pub struct PhotonState<L> {
        /// The photon's power is this times its throughput.
        pub power: Float<L>,
        /// Its place in the pass.
        pub number: Int<L>,
        pub light: Int<L>,
        pub weights: PhotonWeights<L>,
        /// Until its first vertex: the spacing against next-event estimation from there, but for
        /// the squared distance and the BSDF's pdf.
        pub light_sampling: Float<L>,
        pub is_from_afar: Mask<L>,
        /// It has left no readable sphere.
        pub is_direct: Mask<L>,
    }
}

type PhotonPath<L> = Path<L, PhotonState<L>>;

pub struct PhotonTransport<'a> {
    pub world: &'a World,
    pub goal: Goal<'a>,
    pub output: PassOutput,
}

impl<L: Lanes> Transport<L> for PhotonTransport<'_> {
    type Payload = PhotonState<L>;

    #[inline(always)]
    fn scatter<B: Bsdf<L>>(
        &mut self,
        vertex: &Vertex<L, PhotonState<L>, B>,
        sample: BsdfSample<L>,
        bsdf_at: &impl Fn(&Interaction<L, PhotonState<L>>) -> B,
    ) -> PhotonPath<L> {
        let Vertex { interaction, shading, live, .. } = *vertex;
        let arriving = self.arrived(interaction.path);
        let mut onward = if B::HAS_NON_DELTA {
            self.scatter_rough(vertex, &arriving, sample, bsdf_at)
        } else {
            smooth_bounce(vertex, &arriving, &sample)
        };
        let primitive = interaction.at.primitive;
        let on_sphere = live & !self.world.primitives.is_triangle(primitive);
        if matches!(shading, Shading::Polished | Shading::Rough) && on_sphere.any() {
            let enters = interaction.from_front & Mask::splat(shading == Shading::Polished);
            let leaves = interaction.from_front ^ sample.transmitted;
            self.visit_sphere(
                primitive,
                (&arriving, on_sphere & enters),
                (&mut onward, on_sphere & leaves),
            );
        }
        onward
    }

    #[inline(always)]
    fn leave_bubble(
        &mut self,
        entry: &PathHit<L, PhotonState<L>>,
        _: Vector<L>,
        onward: &mut PhotonPath<L>,
        live: Mask<L>,
    ) {
        let arriving = self.arrived(entry.path);
        onward.payload = arriving.payload;
        self.visit_sphere(entry.crossing.primitive(), (&arriving, live), (onward, live));
    }
}

impl<L: Lanes> PathObserver<L, PhotonState<L>> for PhotonTransport<'_> {
    /// Keeps beams, but for those straight from a light, which next-event estimation finds.
    fn travelling(&mut self, lanes: Mask<L>, path: &PhotonPath<L>, length: Float<L>) {
        let Goal::Caustics(_, radius) = self.goal else { return };
        kernel!(L, {
            let lanes = lanes
                & path.bounces.gt(0)
                & self.world.media.turbidity(path.media.winner).is_cloudy();
            if lanes.any() {
                let (beam, is_near) =
                    PhotonBeam::along(self.world, (path, length), self.unplaced(path), &radius);
                let is_finite = beam.photon.power.is_finite() & beam.photon.point.is_finite();
                append(&mut self.output.beams, beam, lanes & is_near & is_finite);
            }
        })
    }
}

/// Adds the words of some lanes of a record to a list.
#[inline(always)]
fn append<L: Lanes, const WORDS: usize>(
    list: &mut Vec<[u32; WORDS]>,
    record: impl Record<L>,
    lanes: Mask<L>,
) {
    let mut columns = [[0; MAX_WIDTH]; WORDS];
    record.write(inlined!(|word, lanes| columns[word] = lanes.to_array()));
    list.extend(lanes.lanes().map(|lane| std::array::from_fn(|word| columns[word][lane])));
}

#[inline(always)]
fn smooth_bounce<L: Lanes, B: Bsdf<L>>(
    vertex: &Vertex<L, PhotonState<L>, B>,
    arriving: &PhotonPath<L>,
    sample: &BsdfSample<L>,
) -> PhotonPath<L> {
    let power = arriving.payload.power * vertex.bsdf.geometry().adjoint(sample.direction);
    Path {
        throughput: arriving.throughput * sample.weight,
        payload: PhotonState { power, ..arriving.payload },
        ..vertex.interaction.spawn(sample.direction, sample.transmitted)
    }
}

impl PhotonTransport<'_> {
    /// At its first vertex a photon's spacing takes in the index around its light.
    #[inline(always)]
    fn arrived<L: Lanes>(&self, mut path: PhotonPath<L>) -> PhotonPath<L> {
        let squared = path.bounces.eq(0).select(self.ior(&path).squared(), 1.0.into());
        path.payload.weights.spacing = path.payload.weights.spacing * squared;
        path.payload.light_sampling = path.payload.light_sampling * squared;
        path
    }

    #[inline(always)]
    fn ior<L: Lanes>(&self, path: &PhotonPath<L>) -> Float<L> {
        path.ior(self.world)
    }

    /// Scatters by the camera's own BSDF with its arguments exchanged, so that photons and paths
    /// agree even where a model is not reciprocal.
    fn scatter_rough<L: Lanes, B: Bsdf<L>>(
        &mut self,
        vertex: &Vertex<L, PhotonState<L>, B>,
        arriving: &PhotonPath<L>,
        mut sample: BsdfSample<L>,
        bsdf_at: &impl Fn(&Interaction<L, PhotonState<L>>) -> B,
    ) -> PhotonPath<L> {
        kernel!(L, {
            let Vertex { interaction, bsdf, shading, live } = *vertex;
            let (geometry, point) = (bsdf.geometry(), interaction.at.point);
            let Path { sampler, bounces, payload: state, .. } = *arriving;
            let distance =
                state.is_from_afar.select(1.0.into(), (point - arriving.ray.origin).length());
            let (is_first, mut steering) = (bounces.eq(0), None);
            match self.goal {
                Goal::Caustics(..) => {
                    self.keep(vertex, arriving, live & !is_first & vertex.is_rough(self.world))
                }
                Goal::Cache(cache) => steering = shading.has_opaque_base().then_some(cache.clouds),
            }
            if let Some(clouds) = steering {
                let [choice, around] = sampler.pair(bounces, Dimension::Target);
                let (steered, target) = (choice.lt(STEERED), clouds.pick(choice * (1.0 / STEERED)));
                sample.direction =
                    steered.select(target.direction(point, around), sample.direction);
                sample.is_delta = sample.is_delta & !steered;
                sample.weight = sample.weight * (1.0 / (1.0 - STEERED));
            }
            let smooth = smooth_bounce(vertex, arriving, &sample);

            let direction = sample.direction;
            let reverse =
                bsdf_at(&interaction.reversed(direction, sample.transmitted)).eval(geometry.view);
            let (cos_in, cos_out) =
                (geometry.view.dot(geometry.geometric), direction.dot(geometry.geometric));
            let (ior_in, pdf) = (self.ior(arriving), bsdf.eval(direction).pdf);
            let etendue_ratio =
                (cos_out * self.ior(&smooth).squared() / (cos_in * ior_in.squared())).abs();
            let is_possible = pdf.gt(0.0) & !(cos_out.lt(0.0) ^ sample.transmitted);
            let weight =
                (reverse.value * (etendue_ratio / pdf)).max(0.0.into()).min(MOST_GAIN.into());
            let mut rough = Path {
                throughput: is_possible.select(arriving.throughput * weight, 0.0.into()),
                payload: PhotonState { is_from_afar: Mask::splat(false), ..state },
                ..smooth
            };

            let weights = &mut rough.payload.weights;
            let light_sampling = state.light_sampling * distance.squared() / reverse.pdf;
            weights.spacing =
                is_first.select(hypotenuse(weights.spacing, light_sampling), weights.spacing);
            if let Some(clouds) = steering {
                let aimed =
                    clouds.pdf(&AimedRay { point, direction, is_distant: Mask::splat(false) });
                rough.payload.power = state.power * pdf / (aimed - pdf).mul_add(STEERED, pdf);
                weights.spacing =
                    weights.spacing / steering_gain(clouds, [point, direction], geometry.geometric);
            } else if let Goal::Caustics(..) = self.goal {
                let lobe = Lobe::new(reverse.pdf, cos_in, ior_in);
                let survives = sampler.number(bounces, Dimension::Survival).lt(lobe.survival());
                *weights = weights.after(lobe, !is_first);
                rough.payload.power = state.power / lobe.survival();
                rough.throughput = survives.select(rough.throughput, 0.0.into());
            }
            sample.is_delta.select(smooth, rough)
        })
    }

    #[inline(always)]
    fn keep<L: Lanes, B: Bsdf<L>>(
        &mut self,
        vertex: &Vertex<L, PhotonState<L>, B>,
        path: &PhotonPath<L>,
        lanes: Mask<L>,
    ) {
        let point = vertex.interaction.at.point;
        let distance = (point - path.ray.origin).length();
        let photon =
            Photon { point, normal: vertex.face_normal(), distance, ..self.unplaced(path) };
        append(
            &mut self.output.photons,
            photon,
            lanes & photon.power.is_finite() & point.is_finite(),
        );
    }

    /// All that is kept of a photon but its place.
    #[inline(always)]
    fn unplaced<L: Lanes>(&self, path: &PhotonPath<L>) -> Photon<L> {
        Photon {
            toward_light: -path.ray.direction,
            power: self.world.media.tint(path.throughput * path.payload.power, path.wavelength),
            weights: path.payload.weights,
            number: path.payload.number,
            bounces: path.bounces,
            ..Photon::zeroed()
        }
    }

    /// Takes photons as they arrive at the outside of a sphere, and as they leave it.
    fn visit_sphere<L: Lanes>(
        &mut self,
        sphere: PrimitiveId<L>,
        (arriving, enters): (&PhotonPath<L>, Mask<L>),
        (onward, leaves): (&mut PhotonPath<L>, Mask<L>),
    ) {
        kernel!(L, {
            let goal = match self.goal {
                Goal::Caustics(None, _) => return,
                Goal::Caustics(Some(cells), _) => {
                    let (served, cell) = cells.of(self.world, sphere, leaves);
                    onward.throughput =
                        (served & cell.is_readable).select(0.0.into(), onward.throughput);
                    return;
                }
                Goal::Cache(goal) => goal,
            };
            let cells = goal.deposits.cells;
            let (served, cell) = cells.of(self.world, sphere, enters | leaves);
            let (is_direct, spacing) = (arriving.payload.is_direct, onward.payload.weights.spacing);
            let trust = arriving.payload.light.look_up(goal.trust).as_float();
            let shape = self.world.primitives.sphere(sphere);
            let (cell, centre) = (&cell, shape.centre);
            let incident = served & enters & is_direct;
            if incident.any() {
                let weight =
                    cache_weight(cell.bin, spacing, trust, glint_density(cells.in_pixels(&shape)));
                let (direction, power) =
                    (-arriving.ray.direction, self.basic_power(arriving) * weight);
                goal.deposits.add_incident(Arrivals {
                    lanes: incident,
                    cell,
                    centre,
                    direction,
                    power,
                });
            }
            let (leaves, power) = (served & leaves, self.basic_power(onward));
            let weight = cache_weight(cell.bin, spacing, trust, EVEN_DENSITY.into());
            let (lanes, direction) = (leaves & cell.is_readable, onward.ray.direction);
            goal.deposits.add_outgoing(Arrivals {
                lanes,
                cell,
                centre,
                direction,
                power: power * weight,
            });
            onward.payload.is_direct = is_direct & !(leaves & cell.is_readable);

            if goal.is_logged {
                // The balance heuristic, so that a way which has few photons can still gain them.
                let radiance = power.mean() / cell.bin;
                let tiny = cache_weight(cell.bin, spacing, 0.0.into(), EVEN_DENSITY.into());
                let (useful, needed) = (radiance / (spacing / cell.bin + 1.0), radiance * tiny);
                for lane in (leaves & useful.gt(0.0) & useful.is_finite()).lanes() {
                    self.output.deposits.push(Deposit {
                        photon: onward.payload.number.to_array()[lane],
                        cell: cell.number.to_array()[lane],
                        radiance: useful.to_array()[lane],
                        of_tiny_lights: needed.to_array()[lane],
                    });
                }
            }
        })
    }

    /// A photon's power over the squared index where it is.
    #[inline(always)]
    fn basic_power<L: Lanes>(&self, path: &PhotonPath<L>) -> Vector<L> {
        let power = path.throughput * (path.payload.power / self.ior(path).squared());
        self.world.media.tint(power, path.wavelength)
    }
}
