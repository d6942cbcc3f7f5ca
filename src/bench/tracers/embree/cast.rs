//! Casting rays through each of Embree's entry points.

use super::{Arguments, EmbreeScene, Packet, Valid};
use crate::accel::{Query, Ray};
use crate::bench::tracers::{Chunks, Tracer};
use bytemuck::Zeroable;
use std::ffi::{c_int, c_uint};

const QUERY_COHERENT: c_uint = 1 << 16;

// Rows of a `Packet`.
const FAR: usize = 8;
const MASK: usize = 9;
const GEOMETRY: usize = 6;

impl EmbreeScene<'_> {
    /// Single rays, and packets of 4, 8 and 16 with and without the hint that they are coherent.
    pub fn entries(&self) -> Vec<Box<dyn Tracer + '_>> {
        let entries =
            [(1, false), (4, false), (4, true), (8, false), (8, true), (16, false), (16, true)];
        entries
            .map(|(width, coherent)| Box::new(Entry { scene: self, width, coherent }) as _)
            .into()
    }
}

struct Entry<'a> {
    scene: &'a EmbreeScene<'a>,
    width: usize,
    coherent: bool,
}

impl Tracer for Entry<'_> {
    fn cast(&self, chunks: &mut Chunks, query: Query) {
        let (api, scene, any) = (self.scene.api, self.scene.handle, query == Query::Any);
        let flags = if self.coherent { QUERY_COHERENT } else { 0 };
        let arguments = &Arguments { flags, features: !0, ..Zeroable::zeroed() };
        let one = if any { api.any_1 } else { api.closest_1 };
        let four = if any { api.any_4 } else { api.closest_4 };
        let eight = if any { api.any_8 } else { api.closest_8 };
        let sixteen = if any { api.any_16 } else { api.closest_16 };
        #[cfg(target_arch = "x86_64")]
        let _mode = FlushToZero::enter();
        // SAFETY: the scene is committed, and each packet and mask has the width, layout and
        // alignment that its function asks for.
        unsafe {
            match self.width {
                1 => in_packets(chunks, |_, packet| one(scene, packet, arguments)),
                4 => in_packets(chunks, |valid, packet| four(valid, scene, packet, arguments)),
                8 => in_packets(chunks, |valid, packet| eight(valid, scene, packet, arguments)),
                _ => in_packets(chunks, |valid, packet| sixteen(valid, scene, packet, arguments)),
            }
        }
    }

    fn entry(&self) -> Option<String> {
        Some(match (self.width, self.coherent) {
            (1, _) => "single rays".into(),
            (width, false) => format!("packets of {width}"),
            (width, true) => format!("coherent packets of {width}"),
        })
    }
}

fn in_packets<const N: usize>(chunks: &mut Chunks, cast: impl Fn(&Valid, &mut Packet<N>)) {
    let mut packet = Packet { ray: [[0; N]; 12], hit: [[!0; N]; 24] };
    packet.ray[MASK] = [!0; N];
    for (rays, hits) in chunks {
        for (rays, hits) in rays.chunks(N).zip(hits.chunks_mut(N)) {
            for (lane, ray) in rays.iter().enumerate().take(N) {
                let words: [u32; 8] = bytemuck::cast::<Ray, _>(*ray);
                (0..7).for_each(|row| packet.ray[row][lane] = words[row]);
                packet.ray[FAR][lane] = words[7];
            }
            packet.hit[GEOMETRY] = [!0; N];
            cast(&Valid(std::array::from_fn(|lane| -c_int::from(lane < rays.len()))), &mut packet);
            for ((ray, hit), far) in rays.iter().zip(hits).zip(packet.ray[FAR]) {
                hit.distance =
                    if far == ray.far.to_bits() { f32::INFINITY } else { f32::from_bits(far) };
            }
        }
    }
}

/// Has this thread take denormal numbers as zero, as Embree asks, until it is dropped.
#[cfg(target_arch = "x86_64")]
struct FlushToZero(u32);

#[cfg(target_arch = "x86_64")]
impl FlushToZero {
    fn enter() -> Self {
        let mut saved = 0;
        // SAFETY: it writes the four bytes of `saved`.
        unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut saved) };
        // The flush-to-zero and denormals-are-zero bits of MXCSR.
        Self::set(saved | 0x8040);
        Self(saved)
    }

    fn set(mode: u32) {
        // SAFETY: no reserved bit is set, and while the mode is changed our own code only moves
        // and compares bits.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &raw const mode) };
    }
}

#[cfg(target_arch = "x86_64")]
impl Drop for FlushToZero {
    fn drop(&mut self) {
        Self::set(self.0);
    }
}
