//! Reachability in a directed graph, in linear time and with no allocation for each node.

pub type Node = usize;

#[derive(Default)]
pub struct Graph {
    /// Each node's latest edge.
    heads: Vec<Option<usize>>,
    /// Where an edge leads, and the previous edge of its node.
    edges: Vec<(Node, Option<usize>)>,
}

impl Graph {
    pub fn with_nodes(count: usize) -> Self {
        Self { heads: vec![None; count], edges: Vec::new() }
    }

    pub fn add_node(&mut self) -> Node {
        self.heads.push(None);
        self.heads.len() - 1
    }

    pub fn add_edge(&mut self, from: Node, to: Node) {
        self.edges.push((to, self.heads[from]));
        self.heads[from] = Some(self.edges.len() - 1);
    }

    /// The same nodes, with every edge turned round.
    pub fn reversed(&self) -> Self {
        let mut reversed = Self::with_nodes(self.heads.len());
        for (from, &head) in self.heads.iter().enumerate() {
            for edge in std::iter::successors(head, |&edge| self.edges[edge].1) {
                reversed.add_edge(self.edges[edge].0, from);
            }
        }
        reversed
    }

    /// For each node that `start` reaches, the one before it on a shortest path.
    pub fn search(&self, start: Node) -> Vec<Option<Node>> {
        let mut previous = vec![None; self.heads.len()];
        previous[start] = Some(start);
        let mut queue = std::collections::VecDeque::from([start]);
        while let Some(from) = queue.pop_front() {
            let mut edge = self.heads[from];
            while let Some(index) = edge {
                let to;
                (to, edge) = self.edges[index];
                if previous[to].is_none() {
                    previous[to] = Some(from);
                    queue.push_back(to);
                }
            }
        }
        previous
    }
}
