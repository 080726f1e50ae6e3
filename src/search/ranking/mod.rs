//! Scores and orders hits. [`bm25`] scores every candidate, [`sort`] selects the top hits, and [`rerank`] adds the
//! signals that are too expensive to compute for every candidate.

pub(super) mod bm25;
pub(super) mod rerank;
pub(super) mod sort;
