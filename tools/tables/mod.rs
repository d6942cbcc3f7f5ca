//! Sphere lists, rays and hits as CSV and `.npy` files.
