//! Tests of the vault model.

mod links;
