//! The profiler alone, told the time by hand.

mod capture;
mod config;
mod logs;
mod statistics;
mod support;
mod timelines;
mod watchdog;
