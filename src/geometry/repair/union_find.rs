//! Union-find with parity (Tarjan 1975): each member also knows whether its winding is opposite to
//! that of its group's root.

pub struct UnionFind {
    /// Each member's parent, and whether the two are opposed. A group's root is its least member.
    links: Vec<(u32, bool)>,
}

impl UnionFind {
    pub fn new(members: usize) -> Self {
        Self { links: (0..members as u32).map(|member| (member, false)).collect() }
    }

    /// The member's root, and whether the two are opposed.
    pub fn find(&mut self, mut member: usize) -> (usize, bool) {
        let mut opposed = false;
        while self.links[member].0 as usize != member {
            let (parent, to_parent) = self.links[member];
            let (grandparent, onward) = self.links[parent as usize];
            self.links[member] = (grandparent, to_parent ^ onward);
            opposed ^= to_parent ^ onward;
            member = grandparent as usize;
        }
        (member, opposed)
    }

    pub fn root(&mut self, member: usize) -> usize {
        self.find(member).0
    }

    /// Joins two members' groups. If they are one group already, nothing changes.
    pub fn join(&mut self, a: usize, b: usize, opposed: bool) {
        let ((a, a_opposed), (b, b_opposed)) = (self.find(a), self.find(b));
        if a != b {
            self.links[a.max(b)] = (a.min(b) as u32, opposed ^ a_opposed ^ b_opposed);
        }
    }
}
