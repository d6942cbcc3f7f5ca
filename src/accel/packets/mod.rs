//! Packet traversal, for coherent rays: a ray in each lane, and several packets in a `bundle` that
//! is culled by one `beam`. Rays that part go to the stream by a `handoff`, and `triage` says when
//! to try.

mod beam;
pub(super) mod bundle;
pub(super) mod culling;
pub(super) mod handoff;
mod packet;
pub(super) mod packet_leaf;
pub(super) mod triage;
