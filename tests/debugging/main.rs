//! Bugs in kernels get a file and a line: faults, printing, the sanitizer and the CPU executor.

mod assumptions;
mod child;
mod endless;
mod executor;
mod faults;
mod loops;
mod printing;
mod races;
mod sound;
mod support;
mod unwritten;
