//! Tests of the MCP and REST endpoints.

mod code_mode;
mod resources;
mod rest;
mod tools;
