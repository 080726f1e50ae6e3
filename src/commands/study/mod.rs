//! Defines the commands for flashcards, summaries and study plans. The domain logic is in [`crate::study`].

pub mod cards;
pub mod planner;
pub mod summaries;
