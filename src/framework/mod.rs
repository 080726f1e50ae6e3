//! The infrastructure for commands: traits, descriptors, argument coercion, schemas, output types and paging.

pub mod arguments;
pub mod call;
pub mod command;
pub mod descriptor;
pub mod envelope;
pub mod output;
pub mod paging;
pub mod plan;
pub mod reply;
pub mod schema;
pub mod table;
pub mod text_paging;
