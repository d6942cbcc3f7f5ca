//! Union-find in which each member also knows whether it is wound against its group's leader.

pub struct Groups {
    /// Each member's parent, and whether the two are opposed. A group's leader is its least member.
    links: Vec<(u32, bool)>,
}

impl Groups {
    pub fn new(members: usize) -> Self {
        Self { links: (0..members as u32).map(|member| (member, false)).collect() }
    }

    /// The member's leader, and whether the two are opposed.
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

    pub fn leader(&mut self, member: usize) -> usize {
        self.find(member).0
    }

    /// Joins two members' groups. If they are one already, what it knows stands.
    pub fn join(&mut self, a: usize, b: usize, opposed: bool) {
        let ((a, a_opposed), (b, b_opposed)) = (self.find(a), self.find(b));
        if a != b {
            self.links[a.max(b)] = (a.min(b) as u32, opposed ^ a_opposed ^ b_opposed);
        }
    }
}
