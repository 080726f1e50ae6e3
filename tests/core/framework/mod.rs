//! Tests of the command framework.

mod arguments;
