//! Flattening the tree of nodes into one transform for each.

use super::Gltf;
use crate::error::Result;
use crate::math::{Affine, double};
use ::gltf::json::{Index, Node};
use std::collections::HashSet;
use ultraviolet::{DMat3, DVec3};

pub struct PlacedNode<'a> {
    pub index: usize,
    pub node: &'a Node,
    /// From its own space to the scene's.
    pub transform: Affine,
}

impl Gltf<'_> {
    /// The nodes of the default scene, depth first. A file with no scene shows all its nodes.
    pub fn placed_nodes(&self) -> Result<Vec<PlacedNode<'_>>> {
        let root = &self.root;
        let roots: Vec<Index<Node>> = match root.scene {
            _ if root.scenes.is_empty() => {
                let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
                let children: HashSet<usize> = children.map(Index::value).collect();
                let all = (0..root.nodes.len()).filter(|index| !children.contains(index));
                all.map(|index| Index::new(index as u32)).collect()
            }
            scene => self.get(&root.scenes, scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone(),
        };
        let mut waiting: Vec<_> = roots.iter().rev().map(|&it| (it, Affine::identity())).collect();
        let (mut placed, mut seen) = (Vec::new(), vec![false; root.nodes.len()]);
        while let Some((index, parent)) = waiting.pop() {
            let (node, index) = (self.get(&root.nodes, index, "node")?, index.value());
            if std::mem::replace(&mut seen[index], true) {
                return Err(self.error(format!("node {index} has two parents, or is its own")));
            }
            let own = local_transform(node);
            let linear = parent.linear * own.linear;
            let transform = Affine { linear, translation: parent.point(own.translation) };
            waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
            if node.skin.is_some() {
                self.leave_out("skins");
            }
            placed.push(PlacedNode { index, node, transform });
        }
        Ok(placed)
    }
}

fn local_transform(node: &Node) -> Affine {
    if let Some(matrix) = node.matrix {
        let [x, y, z, translation] =
            [0, 4, 8, 12].map(|at| double([matrix[at], matrix[at + 1], matrix[at + 2]]));
        return Affine { linear: DMat3::new(x, y, z), translation };
    }
    let [x, y, z, w] = node.rotation.map_or([0.0, 0.0, 0.0, 1.0], |it| it.0).map(f64::from);
    let axis = DVec3::new(x, y, z);
    let factor = 2.0 / (axis.mag_sq() + w * w).max(f64::MIN_POSITIVE);
    let [x, y, z] = DMat3::identity().cols.map(|v| v + axis.cross(axis.cross(v) + v * w) * factor);
    let scale = DMat3::from_nonuniform_scale(double(node.scale.unwrap_or([1.0; 3])));
    let translation = double(node.translation.unwrap_or_default());
    Affine { linear: DMat3::new(x, y, z) * scale, translation }
}
