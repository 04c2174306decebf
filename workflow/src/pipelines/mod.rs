//! Pipelines: their definitions, their runs, and the taking of each step.

mod definitions;
mod runs;
mod steps;
