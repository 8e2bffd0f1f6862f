//! Routines, rule by rule.

#[path = "../profiler/capture.rs"]
mod capture;
mod checkpoints;
mod children;
mod combinators;
mod crowds;
mod ending;
mod foreign;
mod hosts;
mod model;
mod own_time;
mod reports;
mod rollback;
mod signals;
mod sleeping;
mod world;
