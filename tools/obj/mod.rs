//! OBJ meshes and their MTL materials.
