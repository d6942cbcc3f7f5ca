//! The BVH.
