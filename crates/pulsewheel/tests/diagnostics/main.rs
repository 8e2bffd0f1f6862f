//! Health, listings, analytics and logs, through the public API on a manual clock.

mod analytics;
mod health;
mod listing;
mod logs;
mod own_time;
mod random;
mod reports;
mod rollback;
mod support;
mod survey;
