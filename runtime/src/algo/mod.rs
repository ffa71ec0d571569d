//! Fast building blocks, each written as safe kernels.
//!
//! Every function records nodes in a graph, returns new slots and leaves its input alone. A mistake
//! surfaces when the graph is compiled, with the line of the call.
