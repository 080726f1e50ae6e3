//! Wire adapters that are generated from the registry: MCP, Code Mode, REST, OpenAPI and the reference page.

pub mod code_mode;
pub mod reference;
pub mod resources;
pub mod rest;
pub mod tools;
