//! Made-up data, written through the same commands as real data: a demo for newcomers, and bulk for benchmarks.

mod demo;
mod demo_automation;
mod demo_handoff;
mod demo_plan;
mod demo_planning;
mod demo_weeks;
mod seed;
