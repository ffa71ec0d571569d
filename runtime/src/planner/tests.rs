//! Schedules of graphs that are written down by hand or at random, with no device.
