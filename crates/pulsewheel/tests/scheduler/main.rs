//! The scheduler's behaviour, seen through its public API, one topic a module.

mod callbacks;
mod config;
mod counter_reset;
mod deadlines;
mod durations;
mod idle;
mod ids;
mod jitter;
mod keys;
mod lateness;
mod limits;
mod order;
mod owners;
mod passes;
mod pausing;
mod repeats;
mod replay;
mod rollback;
mod scaled_jitter;
mod scales;
mod shrinking;
mod stuns;
mod support;
mod time;
mod urgent_share;
mod wheel_edges;
