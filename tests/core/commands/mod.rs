//! Tests of individual commands.

mod app_settings;
mod daily;
mod images;
mod listing;
mod metadata;
mod obsidian_cli;
mod reading;
mod task_dates;
mod tasks;
mod workflows;
mod write;
